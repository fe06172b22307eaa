"""Why a turn paid again for text that the prompt cache held."""

from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple

from ctxscope.model.document import Part
from ctxscope.model.session import Session
from ctxscope.model.turn import Turn

_SMALLEST_MISS, _SMALLEST_SHARE = 1024, 0.05
_LIFETIME, _LONG_LIFETIME = timedelta(minutes=5), timedelta(hours=1)


class Reason(Enum):
    MODEL = auto()
    IDLE = auto()
    COMPACTION = auto()
    EDIT = auto()
    UNKNOWN = auto()


class Edit(NamedTuple):
    """The first difference between a turn's document and its parent's."""

    label: str
    what: str
    """What follows the label, such as `was removed`."""
    part: Part | None = None

    def told(self, name: str | None = None) -> str:
        """A label can quote the conversation, so a report may have another `name` for it."""
        return f"{self.label if name is None else name} {self.what}"


@dataclass(frozen=True, slots=True, kw_only=True)
class CacheMiss:
    tokens: int
    """What the parent left in the cache and this turn did not read from it, by their usage."""
    reason: Reason
    cause: str
    """The reason in words."""
    edit: Edit | None
    """Where the reason is an edit."""
    cost: float | None
    """The dollars paid above the price of reading them."""


def missed(before: Turn, after: Turn) -> int:
    """The size of a miss, or 0 where the usage shows none."""
    if not after.reported:
        return 0
    cached = min((before.cache_read or 0) + (before.cache_write or 0), after.reported)
    tokens = cached - (after.cache_read or 0)
    return tokens if tokens >= max(_SMALLEST_MISS, cached * _SMALLEST_SHARE) else 0


def explain(session: Session, turn: int, shared: int, edit: Edit | None) -> CacheMiss | None:
    """`shared` is the prefix that a turn has in common with its parent."""
    after = session.turns[turn - 1]
    before = session.turns[after.parent - 1] if after.parent else None
    if not before or not (tokens := missed(before, after)):
        return None
    idle = _idle(session, before, after)
    # A change cannot explain the loss of what came before it.
    lost_prefix = (after.cache_read or 0) < shared - _SMALLEST_MISS
    if after.model != before.model:
        reason, cause = Reason.MODEL, f"the model changed from {before.model}"
    elif idle and (lost_prefix or not edit):
        reason, cause = Reason.IDLE, idle
    elif edit and after.compacted:
        reason, cause = Reason.COMPACTION, "the compaction rewrote the history"
    elif edit:
        reason, cause = Reason.EDIT, edit.told()
    else:
        reason, cause = Reason.UNKNOWN, "nothing in the log explains it"
    return CacheMiss(
        tokens=tokens,
        reason=reason,
        cause=cause,
        edit=edit if reason is Reason.EDIT else None,
        cost=_cost(session, turn, tokens),
    )


def _idle(session: Session, before: Turn, after: Turn) -> str | None:
    billing = session.billing(before.turn)
    lifetime = _LONG_LIFETIME if billing and billing[0].cache_write_1h else _LIFETIME
    if not before.time or not after.time or after.time - before.time <= lifetime:
        return None
    minutes = (after.time - before.time) / timedelta(minutes=1)
    gap = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    return f"idle for {gap}, and the cache lasts {lifetime // timedelta(minutes=1)} minutes"


def _cost(session: Session, turn: int, tokens: int) -> float | None:
    usage, prices = session.billing(turn) or (None, None)
    if not usage or not prices:
        return None
    written = min(tokens, usage.cache_write)
    rate = prices.write_rate(usage)
    return (written * rate + (tokens - written) * prices.input - tokens * prices.cache_read) / 1e6
