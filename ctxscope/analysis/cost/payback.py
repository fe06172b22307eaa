"""This module says what going on costs, and after how many requests a compaction pays back."""

import math
from datetime import UTC, datetime
from typing import NamedTuple

from ctxscope.analysis import cache_miss
from ctxscope.model.document import Document
from ctxscope.model.profile import Rereading
from ctxscope.model.session import Session
from ctxscope.model.turn import Turn
from ctxscope.model.usage import Rates


class CacheState(NamedTuple):
    """This describes the prompt cache after a turn. Times are seconds since the epoch."""

    size: int
    """The next request holds at least this many tokens."""
    rates: Rates
    may_expire: float
    expires: float

    @property
    def warm_cost(self) -> float:
        return self.size * self.rates.read

    @property
    def cold_cost(self) -> float:
        return self.size * self.rates.cold


class Payback(NamedTuple):
    cache: CacheState
    is_expired: bool
    may_be_expired: bool
    compaction_cost: float
    """This is for the summary, for caching the new context and for reading some files again."""
    cost_after: float
    """Each request would then cost this much to read the context."""
    requests: tuple[int | None, int | None, int | None]
    """These are the fewest, likely and most requests until it pays back. None is never."""


def cache_state(session: Session, turn: Turn) -> CacheState | None:
    """Return None if the turn has no price."""
    rates = cache_miss.rates(session, turn)
    if not rates.cold:
        return None
    sent = turn.time.timestamp() if turn.time else math.inf
    shortest, longest = (
        limit.total_seconds() for limit in cache_miss.cache_lifetime(session, turn)
    )
    return CacheState(turn.reported or 0, rates, sent + shortest, sent + longest)


def payback(session: Session, document: Document, size_after: int, summary: int) -> Payback | None:
    """The cache of an earlier turn is taken to be warm, since the session went on from it."""
    cache = cache_state(session, session.turns[document.turn - 1])
    if not cache:
        return None
    now = datetime.now(UTC).timestamp() if document.turn == document.turns else -math.inf
    head = sum(part.tokens for part in document.parts if part.is_in_head)
    profile = session.profile
    rates = cache.rates

    def one_time_cost(rereading: Rereading) -> float:
        after = size_after + rereading.tokens
        rewritten = max(after - head, 0) * (rates.cold - rates.read)
        extra = rereading.requests * after * rates.read
        return cache.warm_cost + summary * rates.output + rewritten + extra

    def requests(rereading: Rereading) -> int | None:
        saved = (cache.size - size_after - rereading.tokens) * rates.read
        return math.ceil(one_time_cost(rereading) / saved) if saved > 0 else None

    usual = profile.usual_rereading
    return Payback(
        cache=cache,
        is_expired=now > cache.expires,
        may_be_expired=now > cache.may_expire,
        compaction_cost=one_time_cost(usual),
        cost_after=(size_after + usual.tokens) * rates.read,
        requests=(requests(Rereading(0, 0)), requests(usual), requests(profile.heavy_rereading)),
    )
