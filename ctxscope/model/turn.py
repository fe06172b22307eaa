"""One request to the model, as its log reports it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ctxscope.model.lazy import LazyList
from ctxscope.model.segment import ToolCall


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One request. The token figures are the provider's, and None where it reported none."""

    turn: int
    """Its number, from 1, in the order sent."""
    parent: int | None
    """The turn this one grew from."""
    time: datetime | None = None
    model: str
    reported: int | None = None
    """The size of the document."""
    cache_read: int | None = None
    cache_write: int | None = None
    output: int | None = None
    cost: float | None = None
    """US dollars at the API prices of that day; None for a model with no known price."""
    compacted: bool = False
    """Whether this is the first turn after a compaction."""


class TurnRow(NamedTuple):
    """The little of a turn that a look at all of a long session's turns needs."""

    turn: int
    parent: int | None
    model: str
    reported: int | None
    compacted: bool


def turn_rows(turns: Sequence[Turn]) -> Sequence[TurnRow] | Sequence[Turn]:
    """A reader of long logs makes its turns lazily, from their outlines."""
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
