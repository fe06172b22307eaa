"""This module says what each turn held and what happened before it, for charts of a session."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from ctxscope.analysis.cache_miss import missed_tokens
from ctxscope.model.enums import Kind
from ctxscope.model.session import Session
from ctxscope.model.turn import Turn

LONG_PAUSE = timedelta(minutes=20)


class TurnEvents(NamedTuple):
    """These are known from usage alone."""

    missed: int = 0
    """The cache missed this many tokens, other than by a compaction."""
    pause: timedelta | None = None
    """This long pause came before the turn."""


class CountedTurn(NamedTuple):
    kinds: Mapping[Kind, int]
    is_prompted: bool
    """A prompt of the user's is new on this turn."""

    @property
    def size(self) -> int:
        return sum(self.kinds.values())


def events_of(turns: Sequence[Turn]) -> list[TurnEvents]:
    events = []
    for before, turn in zip([None, *turns], turns, strict=False):
        parent = turns[turn.parent - 1] if turn.parent and not turn.compacted else None
        pause = turn.time - before.time if before and before.time and turn.time else None
        events.append(
            TurnEvents(
                missed_tokens(parent, turn) if parent else 0,
                pause if pause and pause >= LONG_PAUSE else None,
            )
        )
    return events


def count_turns(session: Session, first: int = 1) -> Iterator[CountedTurn]:
    for delta in session.iter_deltas(range(first, len(session.turns) + 1)):
        sizes = delta.kinds()
        kinds = {kind: sizes[kind] for kind in Kind if sizes[kind] > 0}
        yield CountedTurn(kinds, session.activity(delta.turn.turn).prompt is not None)
