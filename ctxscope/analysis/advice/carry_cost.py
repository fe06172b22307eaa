"""This module works out what it cost to carry some parts through some requests."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.analysis.advice.lifetimes import PartLifetime
from ctxscope.model.session import Session


class WastedSpan(NamedTuple):
    """A part was waste in the requests from `first` until it left."""

    lifetime: PartLifetime
    first: int


class _Rates(NamedTuple):
    """These are the US dollars for one token of a request."""

    new: float
    carried: float
    new_tokens: int


def full_spans(lifetimes: Iterable[PartLifetime]) -> list[WastedSpan]:
    return [WastedSpan(lifetime, lifetime.first) for lifetime in lifetimes]


def turns_in(spans: Sequence[WastedSpan]) -> int:
    """Return how many requests carried at least one of them."""
    total = reached = 0
    for first, end in sorted((span.first, span.lifetime.end) for span in spans):
        total += max(0, end - max(first, reached))
        reached = max(reached, end)
    return total


class CarryCost:
    def __init__(self, session: Session, branch: Sequence[int]) -> None:
        self._session = session
        self._branch = branch

    def finding(
        self,
        rule: str,
        spans: Sequence[WastedSpan],
        message: str,
        fix: str,
        *,
        evidence: str | None = None,
        severity: Severity = Severity.WARNING,
    ) -> Finding:
        """Make a finding that points to the largest part.

        Its tokens are the mean over the requests.
        """
        shown = max(spans, key=lambda span: span.lifetime.tokens).lifetime
        turn_count = turns_in(spans)
        carried = sum(lifetime.tokens * (lifetime.end - first) for lifetime, first in spans)
        costs = [cost for cost in map(self._cost, spans) if cost is not None]
        return Finding(
            rule=rule,
            message=message,
            fix=fix,
            severity=severity,
            evidence=evidence,
            path=shown.path,
            turn=shown.turn,
            part=shown.part,
            tokens=round(carried / turn_count),
            turns=turn_count,
            cost=sum(costs) if costs else None,
        )

    def cost(self, tokens: int, first: int, end: int, *, is_new: bool = True) -> float | None:
        """Price tokens in the requests from `first` up to `end`. New ones are not yet cached."""
        cost = tokens * (self._carried_before[end] - self._carried_before[first])
        if is_new and (rates := self._rates[first]):
            cost += min(tokens, rates.new_tokens) * (rates.new - rates.carried)
        return cost or None

    def _cost(self, span: WastedSpan) -> float | None:
        lifetime, first = span
        return self.cost(lifetime.tokens, first, lifetime.end, is_new=first == lifetime.first)

    @cached_property
    def _carried_before(self) -> list[float]:
        return [0.0, *accumulate(rates.carried if rates else 0.0 for rates in self._rates)]

    @cached_property
    def _rates(self) -> list[_Rates | None]:
        return [self._rates_of(turn) for turn in self._branch]

    def _rates_of(self, turn: int) -> _Rates | None:
        usage, prices = self._session.billing(turn) or (None, None)
        if not usage or not prices:
            return None
        write = prices.write_rate(usage)
        new = write if usage.cache_write else prices.input
        carried = prices.cache_read if usage.cache_read else new
        return _Rates(new / 1e6, carried / 1e6, usage.uncached + usage.cache_write)
