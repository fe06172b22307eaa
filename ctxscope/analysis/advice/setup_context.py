"""This module gives the set-up rules each file once, and what the session paid to carry it."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ctxscope.analysis.advice.carry_cost import CarryCost
from ctxscope.analysis.advice.finding import AdviceSettings, Finding
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind, Origin
from ctxscope.model.segment import Segment
from ctxscope.model.session import Session
from ctxscope.model.setup import LoadIssue, LoadIssueKind, Setup
from ctxscope.workspace import markdown


class SetupFile(NamedTuple):
    path: str
    text: str
    """The agent sends this much of the file."""
    saved: str
    has_own_trigger: bool

    def line(self, offset: int) -> int:
        """Return the number of the saved file's line that holds this character of `text`."""
        above = markdown.lines(self.text[: offset + 1])
        return markdown.line_numbers(self.text, self.saved)[len(above) - 1]


class SetupContext:
    def __init__(
        self,
        session: Session,
        document: Document,
        setup: Setup,
        carry_cost: CarryCost,
        settings: AdviceSettings,
    ) -> None:
        self.settings = settings
        self.profile = session.profile
        self.setup = setup
        self.count = session.counter(document.turn)
        self._branch = session.branch(document.turn)
        self._carry_cost = carry_cost
        self._document = document

    @cached_property
    def instructions(self) -> list[SetupFile]:
        return self._files(s for s in self._own if s.kind in INSTRUCTION_KINDS)

    @cached_property
    def skills(self) -> list[SetupFile]:
        """Return the skills' bodies, which are sent when a skill is invoked."""
        later = set(self.setup.on_demand)
        return self._files(s for s in self._own if s.kind is Kind.SKILLS and s in later)

    @cached_property
    def listed(self) -> list[SetupFile]:
        """Return the entries in the listing that the model chooses from."""
        first = set(self.setup.loaded)
        return self._files(s for s in self._own if s.kind is Kind.SKILLS and s in first)

    def issues(self, cause: LoadIssueKind) -> Iterator[LoadIssue]:
        vendors = {s.path for s in self.setup.on_demand if s.origin is Origin.AGENT}
        return (n for n in self.setup.issues if n.cause is cause and n.path not in vendors)

    def tokens(self, path: str) -> int:
        return next((self.count(f.text) for f in self.instructions if f.path == path), 0)

    def located(self, finding: Finding) -> Finding:
        """Point a finding about tokens that were not sent at the file's part. No turn paid."""
        part = self._part(finding.path, None)
        turn = self._document.turn if part else None
        return replace(finding, part=part.id if part else None, turn=turn, turns=0)

    def carried(self, finding: Finding, file: SetupFile | None) -> Finding:
        """Add the turns that have held the file as it is today, and what they paid for it."""
        part = self._part(file.path, file.text) if file else None
        if part is None:
            return replace(finding, turns=0)
        first = bisect_left(self._branch, part.entered)
        end = len(self._branch)
        cost = self._carry_cost.cost(finding.tokens, first, end)
        turn = self._document.turn
        return replace(finding, part=part.id, turn=turn, turns=end - first, cost=cost)

    def _part(self, path: str | None, text: str | None) -> Part | None:
        kinds = (*INSTRUCTION_KINDS, Kind.SKILLS)
        parts = (p for p in self._document.parts if p.kind in kinds)
        if text is None:
            return next((p for p in parts if p.path == path), None)
        return next((p for p in parts if p.path in (path, None) and text.strip() in p.text), None)

    @cached_property
    def _own(self) -> list[Segment]:
        segments = (*self.setup.loaded, *self.setup.on_demand)
        return [s for s in segments if s.origin is not Origin.AGENT and s.text.strip()]

    def _files(self, segments: Iterator[Segment]) -> list[SetupFile]:
        """A file that is copied or linked under several names is at fault once."""
        found: dict[str, SetupFile] = {}
        for segment in segments:
            if segment.path:
                saved = segment.file_text or self.setup.files.read(segment.path) or segment.text
                found.setdefault(
                    saved, SetupFile(segment.path, segment.text, saved, segment.has_own_trigger)
                )
        return list(found.values())
