"""What a rule reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ctxscope.model.document import Document
from ctxscope.workspace.globs import Paths


class Severity(StrEnum):
    WARNING = "warning"
    NOTE = "note"
    """A guess, folded away unless asked for."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    rule: str
    message: str
    """What is wrong, in names and numbers. It never quotes the conversation."""
    fix: str
    severity: Severity = Severity.WARNING
    evidence: str | None = None
    """The words that the finding is about, for the user's own eyes."""
    path: str | None = None
    line: int | None = None
    turn: int | None = None
    """A turn whose document holds the part."""
    part: str | None = None
    """The id of the part to look at."""
    tokens: int = 0
    """What is at stake in one request."""
    turns: int = 1
    """How many requests carried those tokens."""
    cost: float | None = None
    """US dollars, at the cache prices that applied."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    document: Document
    findings: tuple[Finding, ...]
    """Costliest first, and the guesses last."""
    ignored: int = 0
    """How many more the config leaves out."""
    has_setup: bool = True
    """Whether the project's files were there to be looked at."""


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=_rank))


def _rank(finding: Finding) -> tuple[bool, int, int, str, int]:
    is_guess = finding.severity is Severity.NOTE
    carried = finding.tokens * finding.turns
    return is_guess, -carried, -finding.tokens, finding.path or "", finding.line or 0


class Ignore(NamedTuple):
    rule: str | None = None
    """None for every rule."""
    paths: tuple[str, ...] = ()
    """Lines as in a .gitignore. With none, it holds everywhere."""
    folder: str = ""
    """Where that .gitignore would lie: "" for the project's root, or ending in `/`."""

    def holds(self, finding: Finding) -> bool:
        if self.rule not in (None, finding.rule):
            return False
        if not self.paths:
            return True
        if not finding.path or not finding.path.startswith(self.folder):
            return False
        return bool(Paths([finding.path.removeprefix(self.folder)]).matching(self.paths))
