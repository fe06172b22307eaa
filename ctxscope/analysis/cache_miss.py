"""This module works out why a turn paid again for text that the prompt cache held."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from ctxscope.model.document import Part
from ctxscope.model.session import Session
from ctxscope.model.turn import Turn
from ctxscope.model.usage import UP_TO_AN_HOUR, CacheLifetime, Rates, Usage

SMALLEST_MISS = 1024
_SMALLEST_SHARE = 0.05
_CACHE_BLOCK = 128
"""A provider that caches unasked does so in blocks of this many tokens."""
_TURNS_SEARCHED_FOR_A_WRITE = 20


class MissReason(StrEnum):
    MODEL = "model"
    IDLE = "idle"
    COMPACTION = "compaction"
    EDIT = "edit"
    """The tools, the system prompt or the instructions changed."""
    THINKING = "thinking"
    """The agent no longer sent the model's earlier thinking."""
    HISTORY = "history"
    UNKNOWN = "unknown"


class FirstChange(NamedTuple):
    """A turn's document first differs from its parent's here."""

    label: str
    what: str
    """These words follow the label, such as `was removed`."""
    reason: MissReason = MissReason.EDIT
    part: Part | None = None


TOOLS_CHANGED = FirstChange("the list of tools", "changed")
"""Tools come first in a request, so a record that loads or removes one explains any miss."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CacheMiss:
    tokens: int
    """By their usage, the parent cached this many tokens that this turn did not read."""
    served: int
    """This turn did read this many tokens from the cache."""
    reason: MissReason
    cause: str
    """This gives the reason in words."""
    edit: FirstChange | None
    """This is set if the reason is an edit."""
    cost: float | None
    """The turn paid this many dollars above the price of reading them."""
    is_within_prefix: bool
    """The cache failed to supply text that both turns begin with."""

    @property
    def is_explained(self) -> bool:
        return self.reason is not MissReason.UNKNOWN


def cached_tokens(turn: Turn) -> int:
    """Return how much of a request the cache held once it was answered."""
    if turn.is_cached_unasked:
        return (turn.reported or 0) // _CACHE_BLOCK * _CACHE_BLOCK
    return (turn.cache_read or 0) + (turn.cache_write or 0)


def missed_tokens(before: Turn, after: Turn) -> int:
    """Return the size of a miss, or 0 where the usage shows none."""
    if not after.reported:
        return 0
    cached = min(cached_tokens(before), after.reported)
    tokens = cached - (after.cache_read or 0)
    return tokens if tokens >= max(SMALLEST_MISS, cached * _SMALLEST_SHARE) else 0


def explain(session: Session, turn: int, shared: int, edit: FirstChange | None) -> CacheMiss | None:
    """`shared` is the prefix that a turn has in common with its parent."""
    after = session.turns[turn - 1]
    before = session.turns[after.parent - 1] if after.parent else None
    if not before or not (tokens := missed_tokens(before, after)):
        return None
    reason, cause = find_cause(session, before, after, shared, edit)
    return CacheMiss(
        tokens=tokens,
        is_within_prefix=_lost_prefix(after, shared),
        served=after.cache_read or 0,
        reason=reason,
        cause=cause,
        edit=edit if reason is MissReason.EDIT else None,
        cost=_cost(session, turn, tokens),
    )


def find_cause(
    session: Session, before: Turn, after: Turn, shared: int, edit: FirstChange | None
) -> tuple[MissReason, str]:
    """Return the reason for a miss, and the same in words."""
    if after.model != before.model:
        return MissReason.MODEL, f"the model changed from {before.model}"
    idle = _idle(session, before, after)
    if idle and (_lost_prefix(after, shared) or not edit):
        return MissReason.IDLE, idle
    if edit and after.compacted:
        return MissReason.COMPACTION, "the compaction rewrote the history"
    if edit:
        return edit.reason, f"{edit.label} {edit.what}"
    return MissReason.UNKNOWN, "nothing in the log explains it"


def rates(session: Session, turn: Turn) -> Rates:
    """Return what tokens cost on requests like this one. All is 0 if it has no price."""
    usage, prices = next(iter(session.passes(turn.turn)), (None, None))
    if not usage or not prices:
        return Rates()
    writing = _last_write(session, turn) or usage
    is_cached = usage.cache_read or writing.cache_write or turn.is_cached_unasked
    return Rates(
        read=(prices.cache_read if is_cached else prices.input) / 1e6,
        cold=prices.cold_rate(writing) / 1e6,
        output=prices.output / 1e6,
        cache_seconds=writing.cache_lifetime.longest.total_seconds(),
    )


def cache_lifetime(session: Session, turn: Turn) -> CacheLifetime:
    passes = session.passes(turn.turn)
    usage = _last_write(session, turn) or (passes[0].usage if passes else None)
    return usage.cache_lifetime if usage else UP_TO_AN_HOUR


def _last_write(session: Session, turn: Turn) -> Usage | None:
    """Only a request that writes to the cache shows for how long the agent has it kept."""
    for _ in range(0 if turn.is_cached_unasked else _TURNS_SEARCHED_FOR_A_WRITE):
        if turn.cache_write:
            return session.passes(turn.turn)[0].usage
        if not turn.parent:
            break
        turn = session.turns[turn.parent - 1]
    return None


def _lost_prefix(after: Turn, shared: int) -> bool:
    """A change cannot explain the loss of what came before it."""
    return (after.cache_read or 0) < shared - SMALLEST_MISS


def _idle(session: Session, before: Turn, after: Turn) -> str | None:
    shortest, longest = cache_lifetime(session, before)
    if not before.time or not after.time or (pause := after.time - before.time) <= shortest:
        return None
    minutes = pause / timedelta(minutes=1)
    gap = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    limits = dict.fromkeys(str(limit // timedelta(minutes=1)) for limit in (shortest, longest))
    return f"the session was idle for {gap}, and the cache lasts {' to '.join(limits)} minutes"


def _cost(session: Session, turn: int, tokens: int) -> float | None:
    usage, prices = next(iter(session.passes(turn)), (None, None))
    if not usage or not prices:
        return None
    written = min(tokens, usage.cache_write)
    rate = prices.write_rate(usage)
    return (written * rate + (tokens - written) * prices.input - tokens * prices.cache_read) / 1e6
