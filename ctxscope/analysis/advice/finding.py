"""A rule reports findings, which this module ranks and filters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ctxscope.model.basis import Basis
from ctxscope.model.document import Document
from ctxscope.workspace.globs import Paths


class Severity(StrEnum):
    WARNING = "warning"
    NOTE = "note"
    """The finding is a guess or is worth little, so it is shown only when asked for."""


class Replacement(NamedTuple):
    """This edit of a finding's line fixes it, and needs no judgement."""

    old: str
    new: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    rule: str
    message: str
    """This says what is wrong, in names and numbers. It never quotes the conversation."""
    fix: str
    severity: Severity = Severity.WARNING
    evidence: str | None = None
    """The finding is about these words, which only the user should see."""
    path: str | None = None
    line: int | None = None
    source: str | None = None
    """A finding about the bill names the session of its turn here."""
    turn: int | None = None
    """This turn's document holds the part."""
    part: str | None = None
    """This is the id of the part to look at."""
    tokens: int = 0
    """This many tokens are at stake in one request."""
    turns: int = 1
    """This many requests carried those tokens."""
    cost: float | None = None
    """This is in US dollars, at the cache prices that applied."""
    replacement: Replacement | None = None
    cut_rules: tuple[str, ...] = ()
    """These rules lie past a cut, so they never reach the model."""


class NotRun(NamedTuple):
    rules: tuple[str, ...]
    why: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    document: Document | None
    """Advice on a period has none."""
    basis: Basis
    total: float
    """The turns that the rules read cost this much."""
    findings: tuple[Finding, ...]
    """The costliest come first, and the notes last."""
    ignored: int
    """The config leaves out this many more."""
    not_run: tuple[NotRun, ...]


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=_rank))


def _rank(finding: Finding) -> tuple[bool, float, int, int, str, int]:
    is_note = finding.severity is Severity.NOTE
    cost, carried = finding.cost or 0, finding.tokens * finding.turns
    return is_note, -cost, -carried, -finding.tokens, finding.path or "", finding.line or 0


class Ignore(NamedTuple):
    rule: str | None = None
    """None stands for every rule."""
    paths: tuple[str, ...] = ()
    """These are lines as in a .gitignore. With none, the entry applies everywhere."""
    folder: str = ""
    """That .gitignore would lie here: "" is the project's root, and any other ends in `/`."""

    def matches(self, finding: Finding) -> bool:
        if self.rule not in (None, finding.rule):
            return False
        if not self.paths:
            return True
        if not finding.path or not finding.path.startswith(self.folder):
            return False
        return bool(Paths([finding.path.removeprefix(self.folder)]).matching(self.paths))


class AdviceSettings(NamedTuple):
    ignore: Sequence[Ignore] = ()
    long_instructions: int | None = 4_000
    """A file is long past this many tokens. With None, it is long past 200 lines."""
    long_skill: int | None = 5_000


DEFAULT_SETTINGS = AdviceSettings()
