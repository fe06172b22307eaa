"""Why a turn paid again for text that the prompt cache held."""

from dataclasses import dataclass
from datetime import timedelta

from ctxscope.model.session import Session
from ctxscope.model.turn import Turn

_SMALLEST_MISS, _SMALLEST_SHARE = 1024, 0.05
_LIFETIME, _LONG_LIFETIME = timedelta(minutes=5), timedelta(hours=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class CacheMiss:
    tokens: int
    """What the parent left in the cache and this turn did not read from it, by their usage."""
    cause: str
    cost: float | None
    """The dollars paid above the price of reading them."""


def missed(before: Turn, after: Turn) -> int:
    """The size of a miss, or 0 where the usage shows none."""
    if not after.reported:
        return 0
    cached = min((before.cache_read or 0) + (before.cache_write or 0), after.reported)
    tokens = cached - (after.cache_read or 0)
    return tokens if tokens >= max(_SMALLEST_MISS, cached * _SMALLEST_SHARE) else 0


def explain(session: Session, turn: int, shared: int, first_change: str | None) -> CacheMiss | None:
    """`shared` is the prefix that a turn has in common with its parent."""
    after = session.turns[turn - 1]
    before = session.turns[after.parent - 1] if after.parent else None
    if not before or not (tokens := missed(before, after)):
        return None
    idle = _idle(session, before, after)
    # A change cannot explain the loss of what came before it.
    lost_prefix = (after.cache_read or 0) < shared - _SMALLEST_MISS
    if after.model != before.model:
        cause = f"the model changed from {before.model}"
    elif idle and (lost_prefix or not first_change):
        cause = idle
    elif first_change:
        cause = "the compaction rewrote the history" if after.compacted else first_change
    else:
        cause = "nothing in the log explains it"
    return CacheMiss(tokens=tokens, cause=cause, cost=_cost(session, turn, tokens))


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
    rate = prices.cache_write_1h if usage.cache_write_1h else prices.cache_write
    return (written * rate + (tokens - written) * prices.input - tokens * prices.cache_read) / 1e6
