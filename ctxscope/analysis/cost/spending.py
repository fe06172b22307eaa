"""This module chooses the requests that a bill covers, and adds up what each subject cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress

from ctxscope.analysis.cost.attribution import (
    CarriedPart,
    Request,
    SessionAttribution,
    Subject,
    Thread,
    ThreadRole,
)
from ctxscope.analysis.cost.period import ALL_TIME, Period
from ctxscope.model.profile import AgentProfile


@dataclass(slots=True)
class Amount:
    cost: float = 0
    tokens: float = 0
    """These are billed tokens, so a part counts once for each request that carried it."""
    count: int = 0

    def add(self, cost: float, tokens: float, count: int) -> None:
        self.cost += cost
        self.tokens += tokens
        self.count += count


@dataclass(eq=False)
class ThreadSpending:
    """This is a thread, and those of its requests that the bill covers."""

    session: SessionAttribution
    thread: Thread
    profile: AgentProfile
    is_covered: list[bool]

    @property
    def is_main(self) -> bool:
        return self.thread.role == ThreadRole.MAIN

    @cached_property
    def requests(self) -> list[Request]:
        return [r for r in compress(self.thread.requests, self.is_covered) if r.is_billed]

    @cached_property
    def cost(self) -> float:
        return sum(request.cost for request in self.requests)

    @cached_property
    def by_subject(self) -> list[tuple[Subject, Amount]]:
        """Each count says how often the subject entered, or was charged."""
        amounts = [Amount() for _ in self.thread.subjects]
        is_covered, costs, weights = self.is_covered, self._costs_before, self._weights_before
        for subject, tokens, _, first, end, entry_cost, entry_tokens in self.thread.parts:
            amount = amounts[subject]
            amount.cost += tokens * (costs[end] - costs[first + 1])
            amount.tokens += tokens * (weights[end] - weights[first + 1])
            if entry_tokens and is_covered[first]:
                amount.add(entry_cost, entry_tokens, 1)
        for request in self.requests:
            for subject, cost, billed in request.charges:
                amounts[subject].add(cost, billed, 1)
        pairs = zip(self.thread.subjects, amounts, strict=True)
        return [(subject, amount) for subject, amount in pairs if amount.count or amount.tokens]

    def parts(self) -> Iterator[tuple[Subject, CarriedPart]]:
        return ((self.thread.subjects[part.subject], part) for part in self.thread.parts)

    def requests_with(self, first: int, end: int) -> int:
        return self._requests_before[end] - self._requests_before[first]

    def cost_of(self, part: CarriedPart) -> float:
        """Return what a part cost to bring in and to carry, apart from cache misses."""
        entry = part.entry_cost if self.is_covered[part.first] else 0
        return entry + self.cost_of_carrying(part.tokens, part.first + 1, part.end)

    def tokens_of(self, part: CarriedPart) -> float:
        """Return the tokens that were billed for a part, over all the requests that held it."""
        entry = part.entry_tokens if self.is_covered[part.first] else 0
        weights = self._weights_before
        return entry + part.tokens * (weights[part.end] - weights[part.first + 1])

    def cost_of_carrying(self, tokens: int, first: int, end: int) -> float:
        return tokens * (self._costs_before[end] - self._costs_before[first])

    def cost_of_misses(self, part: CarriedPart) -> float:
        """Return what the cache misses paid for a part, which lay beyond what the cache served."""
        return sum(
            part.tokens * rate
            for position, served, rate in self._misses
            if part.first < position < part.end and part.start >= served
        )

    @cached_property
    def _misses(self) -> list[tuple[int, int, float]]:
        return [
            (position, request.cache_read, request.miss.cost / request.miss.tokens)
            for position, request in enumerate(self.thread.requests)
            if request.miss and self.is_covered[position]
        ]

    @cached_property
    def _costs_before(self) -> list[float]:
        pairs = zip(self.thread.requests, self.is_covered, strict=True)
        return [0, *accumulate(request.carry_rate * is_covered for request, is_covered in pairs)]

    @cached_property
    def _weights_before(self) -> list[float]:
        pairs = zip(self.thread.requests, self.is_covered, strict=True)
        return [0, *accumulate(request.carry_weight * is_covered for request, is_covered in pairs)]

    @cached_property
    def _requests_before(self) -> list[int]:
        return [0, *accumulate(self.is_covered)]


def spending(
    sessions: Sequence[tuple[SessionAttribution, AgentProfile]], period: Period = ALL_TIME
) -> list[ThreadSpending]:
    """List the threads that made a request in the period.

    A request that is in two logs counts in the one with more of its output, or else in the first.
    """
    threads = [
        ThreadSpending(session, thread, profile, [period.holds(r.time) for r in thread.requests])
        for session, profile in sessions
        for thread in session.threads
    ]
    owners: dict[tuple[str, float | None, int], tuple[ThreadSpending, int]] = {}
    for each in threads:
        for position, request in enumerate(each.thread.requests):
            key = (request.id, request.time, request.size)
            owner, at = owners.setdefault(key, (each, position)) if request.id else (each, position)
            if owner is each:
                continue
            if request.output > owner.thread.requests[at].output:
                owner.is_covered[at] = False
                owners[key] = each, position
            else:
                each.is_covered[position] = False
    return [each for each in threads if any(each.is_covered)]
