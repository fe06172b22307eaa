"""This module works out what it cost to carry some parts through some requests."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.analysis.cost.attribution import Request
from ctxscope.analysis.lifetimes import PartLifetime


class WastedSpan(NamedTuple):
    """A part was waste in the requests from `first` until it left."""

    lifetime: PartLifetime
    first: int


def full_spans(lifetimes: Iterable[PartLifetime]) -> list[WastedSpan]:
    return [WastedSpan(lifetime, lifetime.first) for lifetime in lifetimes]


def turns_in(spans: Sequence[WastedSpan]) -> int:
    return requests_covered([(span.first, span.lifetime.end) for span in spans])


def requests_covered(ranges: Iterable[tuple[int, int]]) -> int:
    """Return how many requests lie in at least one of the ranges."""
    total = reached = 0
    for first, end in sorted(ranges):
        total += max(0, end - max(first, reached))
        reached = max(reached, end)
    return total


class CarryCost:
    def __init__(self, requests: Sequence[Request]) -> None:
        self._requests = requests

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
        if is_new and (request := self._requests[first]).new_tokens:
            premium = request.new_cost / request.new_tokens - request.old_rate
            cost += min(tokens, request.new_tokens) * premium
        return cost or None

    def _cost(self, span: WastedSpan) -> float | None:
        lifetime, first = span
        return self.cost(lifetime.tokens, first, lifetime.end, is_new=first == lifetime.first)

    @cached_property
    def _carried_before(self) -> list[float]:
        return [0.0, *accumulate(request.old_rate for request in self._requests)]
