"""This module measures where each directive sits in a document, and how much surrounds it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ctxscope.analysis import dilution_index
from ctxscope.analysis.history import BranchHistory, Directive, Loss
from ctxscope.analysis.matching import Occurrence, PartSearch
from ctxscope.analysis.prompts.states import PromptStatus
from ctxscope.model.document import Document, Part, Section
from ctxscope.model.enums import INSTRUCTION_KINDS, WindowSource
from ctxscope.model.session import Session


class DirectiveState(StrEnum):
    PRESENT = "present"
    LOST = "lost"
    NEVER = "never"


@dataclass(frozen=True, slots=True, kw_only=True)
class Presence:
    """This measures a directive's last copy, and gives its dilution index."""

    copies: int
    last: Occurrence
    share: float
    turns_since: int
    index: float | None
    """This is its copies' lowest index. It is None for a short document or a guessed window."""

    @property
    def middle(self) -> bool:
        return dilution_index.MIDDLE[0] <= self.last.depth <= dilution_index.MIDDLE[1]

    @property
    def band(self) -> dilution_index.Band | None:
        return None if self.index is None else dilution_index.band(self.index)


@dataclass(frozen=True, slots=True, kw_only=True)
class DirectiveStatus:
    directive: Directive
    presence: Presence | None
    loss: Loss | None
    """This says why it is absent, if it was ever there."""

    @property
    def state(self) -> DirectiveState:
        if self.presence:
            return DirectiveState.PRESENT
        return DirectiveState.LOST if self.directive.kind else DirectiveState.NEVER


@dataclass(frozen=True, slots=True, kw_only=True)
class Dilution:
    document: Document
    statuses: tuple[DirectiveStatus, ...]
    """What the user typed or pinned comes first, and in each group the absent ones."""
    prompts: tuple[PromptStatus, ...]

    @property
    def present(self) -> list[Presence]:
        return [status.presence for status in self.statuses if status.presence]


class FilePlace(NamedTuple):
    """An instruction file, or the text under one of its headings, sits here in the document."""

    part: Part
    heading: Section | None
    start: int
    tokens: int
    rules: int


def measure_dilution(session: Session, document: Document, history: BranchHistory) -> Dilution:
    search = PartSearch(document.parts)
    count = session.counter(document.turn)
    branch = session.branch(document.turn)
    age = {turn: len(branch) - position for position, turn in enumerate(branch, 1)}
    statuses = []
    for directive in history.directives:
        copies = search.copies(directive.key, count, document.size)
        presence = _presence(copies, document, age) if copies else None
        loss = None if copies else history.losses.get(directive.key)
        statuses.append(DirectiveStatus(directive=directive, presence=presence, loss=loss))
    ordered = tuple(sorted(statuses, key=_order))
    return Dilution(document=document, statuses=ordered, prompts=history.prompts)


def index_at(document: Document, depth: float) -> float | None:
    if document.window_source is WindowSource.GUESS:
        return None
    return dilution_index.index(depth, document.size, document.window)


def index_range(document: Document) -> tuple[float, float] | None:
    """Return the lowest and highest index along a document. Both lie on the curve's knots."""
    indexes = (index_at(document, depth) for depth, _ in dilution_index.POSITION)
    known = [index for index in indexes if index is not None]
    return (min(known), max(known)) if known else None


def _presence(copies: list[Occurrence], document: Document, age: dict[int, int]) -> Presence:
    indexes = [index for copy in copies if (index := index_at(document, copy.depth)) is not None]
    return Presence(
        copies=len(copies),
        last=copies[-1],
        share=copies[-1].tokens / max(document.size, 1),
        turns_since=min(age.get(copy.part.entered, 0) for copy in copies),
        index=min(indexes, default=None),
    )


def _order(status: DirectiveStatus) -> tuple[bool, bool]:
    return not status.directive.is_own, status.presence is not None


def file_places(session: Session, dilution: Dilution) -> Iterator[FilePlace]:
    """Yield each instruction file, and then each of its headings."""
    document = dilution.document
    for part in (part for part in document.parts if part.kind in INSTRUCTION_KINDS):
        own = (
            s.directive for s in dilution.statuses if s.presence and s.directive.path == part.path
        )
        lines = [directive.line or 0 for directive in own]
        yield FilePlace(part, None, part.start, part.tokens, len(lines))
        start = part.start
        for section in session.sections(part, document.turn):
            rules = sum(section.first_line <= line <= section.last_line for line in lines)
            if section.level:
                yield FilePlace(part, section, start, section.tokens, rules)
            start += section.tokens
