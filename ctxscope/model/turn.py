"""A turn is one request to the model, as its log reports it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ctxscope.model.lazy import LazyList
from ctxscope.model.segment import ToolCall


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """A turn is one request. Its token figures are the provider's, or None if it gave none."""

    turn: int
    """Turns are numbered from 1, in the order sent."""
    parent: int | None
    """This turn grew from that one."""
    time: datetime | None = None
    model: str
    reported: int | None = None
    """This is the size of the document."""
    cache_read: int | None = None
    cache_write: int | None = None
    output: int | None = None
    cost: float | None = None
    """This is in US dollars at that day's API prices, or None if no price is known."""
    compacted: bool = False
    """This is the first turn after a compaction."""
    is_cached_unasked: bool = False
    """The provider caches the whole request, and reports no write for it."""


class TurnRow(NamedTuple):
    """A row holds the fields of a turn that are cheap to get from the index."""

    turn: int
    parent: int | None
    model: str
    reported: int | None
    compacted: bool


def turn_rows(turns: Sequence[Turn]) -> Sequence[TurnRow] | Sequence[Turn]:
    """Return the cheap rows, if the reader of a long log makes its turns lazily from them."""
    return turns.rows if isinstance(turns, LazyList) else turns


class Activity(NamedTuple):
    """An activity says what happened on a turn, so that a person can recognise it."""

    prompt: str | None
    """This prompt is new on the turn."""
    calls: tuple[ToolCall, ...] = ()
    """The model's reply made these calls."""
    text: str = ""
    """This quotes the reply, or describes the turn if the source holds no reply."""

    @property
    def action(self) -> str:
        """Describe the reply for display: by its calls, or else by its text."""
        return ", ".join(f"{call.tool} {call.subject}".strip() for call in self.calls) or self.text
