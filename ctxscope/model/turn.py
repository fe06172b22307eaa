"""One request to the model, as its log reports it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ctxscope.model.lazy import LazyList


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One request. The token figures are the provider's, and None where it reported none."""

    turn: int
    """Its number, from 1, in the order sent."""
    parent: int | None
    """The turn this one grew from."""
    time: datetime | None
    model: str
    reported: int | None
    """The size of the document."""
    cache_read: int | None
    cache_write: int | None
    output: int | None
    cost: float | None = None
    """US dollars at the API prices of that day; None for a model with no known price."""
    compacted: bool = False
    """Whether this is the first turn after a compaction."""


class Outline(NamedTuple):
    """The little of a turn that a look at all of a long session's turns needs."""

    turn: int
    parent: int | None
    model: str
    reported: int | None
    compacted: bool


def outline(turns: Sequence[Turn]) -> Sequence[Outline] | Sequence[Turn]:
    """A reader of long logs makes its turns lazily, from their outlines."""
    return turns.rows if isinstance(turns, LazyList) else turns


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """Tokens billed for one pass of a model. One turn can hold several passes."""

    model: str
    uncached: int = 0
    cache_read: int = 0
    cache_write: int = 0
    """All cache writes, the one-hour ones included."""
    cache_write_1h: int = 0
    output: int = 0
    fast: bool = False
    """Whether the provider's dearer fast mode served it."""

    @property
    def input(self) -> int:
        return self.uncached + self.cache_read + self.cache_write


class Activity(NamedTuple):
    """What happened on a turn, to recognise it by."""

    prompt: str | None
    """The prompt that is new on this turn."""
    action: str
    """What the model did in reply: its tool calls, else what it said."""
