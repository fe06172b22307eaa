"""This module works out why a turn paid again for text that the prompt cache held."""

from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple

from ctxscope.model.document import Part
from ctxscope.model.session import Session
from ctxscope.model.turn import Turn
from ctxscope.model.usage import SHORTEST_CACHE_LIFETIME

_SMALLEST_MISS = 1024
_SMALLEST_SHARE = 0.05


class MissReason(Enum):
    MODEL = auto()
    IDLE = auto()
    COMPACTION = auto()
    EDIT = auto()
    UNKNOWN = auto()


class FirstChange(NamedTuple):
    """A turn's document first differs from its parent's here."""

    label: str
    what: str
    """These words follow the label, such as `was removed`."""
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


def missed_tokens(before: Turn, after: Turn) -> int:
    """Return the size of a miss, or 0 where the usage shows none."""
    if not after.reported:
        return 0
    cached = min((before.cache_read or 0) + (before.cache_write or 0), after.reported)
    tokens = cached - (after.cache_read or 0)
    return tokens if tokens >= max(_SMALLEST_MISS, cached * _SMALLEST_SHARE) else 0


def explain(session: Session, turn: int, shared: int, edit: FirstChange | None) -> CacheMiss | None:
    """`shared` is the prefix that a turn has in common with its parent."""
    after = session.turns[turn - 1]
    before = session.turns[after.parent - 1] if after.parent else None
    if not before or not (tokens := missed_tokens(before, after)):
        return None
    idle = _idle(session, before, after)
    # A change cannot explain the loss of what came before it.
    lost_prefix = (after.cache_read or 0) < shared - _SMALLEST_MISS
    if after.model != before.model:
        reason = MissReason.MODEL
        cause = f"the model changed from {before.model}"
    elif idle and (lost_prefix or not edit):
        reason, cause = MissReason.IDLE, idle
    elif edit and after.compacted:
        reason = MissReason.COMPACTION
        cause = "the compaction rewrote the history"
    elif edit:
        reason = MissReason.EDIT
        cause = f"{edit.label} {edit.what}"
    else:
        reason = MissReason.UNKNOWN
        cause = "nothing in the log explains it"
    return CacheMiss(
        tokens=tokens,
        is_within_prefix=lost_prefix,
        served=after.cache_read or 0,
        reason=reason,
        cause=cause,
        edit=edit if reason is MissReason.EDIT else None,
        cost=_cost(session, turn, tokens),
    )


def _idle(session: Session, before: Turn, after: Turn) -> str | None:
    billing = session.billing(before.turn)
    lifetime = billing[0].cache_lifetime if billing else SHORTEST_CACHE_LIFETIME
    if not before.time or not after.time or after.time - before.time <= lifetime:
        return None
    minutes = (after.time - before.time) / timedelta(minutes=1)
    gap = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    lasts = lifetime // timedelta(minutes=1)
    return f"the session was idle for {gap}, and the cache lasts {lasts} minutes"


def _cost(session: Session, turn: int, tokens: int) -> float | None:
    usage, prices = session.billing(turn) or (None, None)
    if not usage or not prices:
        return None
    written = min(tokens, usage.cache_write)
    rate = prices.write_rate(usage)
    return (written * rate + (tokens - written) * prices.input - tokens * prices.cache_read) / 1e6
