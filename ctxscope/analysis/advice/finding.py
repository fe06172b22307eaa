"""What a rule reports."""

from dataclasses import dataclass
from enum import StrEnum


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
