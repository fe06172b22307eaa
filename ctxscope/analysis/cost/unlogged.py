"""This module estimates what was billed, and is in no usage record. A total never includes it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import compress

from ctxscope.analysis.cost.attribution import Overhead, Request, ThreadRole
from ctxscope.analysis.cost.groupings import is_written_call
from ctxscope.analysis.cost.spending import ThreadSpending

# These are the mean tokens of 80 real subagents whose usage was logged.
_SUBAGENT_WRITES = 54_000
_SUBAGENT_READS = 556_000


class Unlogged(StrEnum):
    OUTPUT = "output"
    """The log holds a placeholder in place of a reply's size."""
    SUBAGENTS = "subagents"
    SUMMARIES = "summaries"
    REQUESTS = "requests"
    """These turns have no usage."""


@dataclass(slots=True)
class UnloggedCost:
    low: float = 0
    high: float = 0
    count: int = 0


def unlogged_costs(threads: Sequence[ThreadSpending]) -> dict[Unlogged, UnloggedCost]:
    costs: dict[Unlogged, UnloggedCost] = defaultdict(UnloggedCost)
    logged = Counter((each.session.ref, each.thread.role) for each in threads)
    for each in threads:
        for what, low, high in (*_of_requests(each), *_of_calls(each)):
            role = _LOGGED_AS.get(what)
            if role and logged[each.session.ref, role]:
                logged[each.session.ref, role] -= 1
                continue
            costs[what].low += low
            costs[what].high += high
            costs[what].count += 1
    return {what: costs[what] for what in Unlogged if what in costs and costs[what].high}


_LOGGED_AS = {Unlogged.SUBAGENTS: ThreadRole.SUBAGENT, Unlogged.SUMMARIES: ThreadRole.SUMMARY}


def _of_requests(each: ThreadSpending) -> Iterator[tuple[Unlogged, float, float]]:
    for request in compress(each.thread.requests, each.is_covered):
        read, cold, output, _ = request.rates
        least, most = request.unlogged_output
        if most:
            yield Unlogged.OUTPUT, least * output, most * output
        if not request.is_billed:  # It may have failed, and then it was free.
            yield Unlogged.REQUESTS, 0, request.size * cold
        if (size := request.compacted_from) and not _holds_its_summary(each, request):
            summary = each.profile.summary * output
            yield Unlogged.SUMMARIES, size * read + summary, size * cold + summary


def _holds_its_summary(each: ThreadSpending, request: Request) -> bool:
    subjects = each.thread.subjects
    return any(subjects[at].kind == Overhead.SIDE_REQUESTS for at, *_ in request.charges)


def _of_calls(each: ThreadSpending) -> Iterator[tuple[Unlogged, float, float]]:
    """The range runs from one cached request to a usual subagent on the session's own model."""
    subjects = enumerate(each.thread.subjects)
    starting = {at for at, subject in subjects if subject.subagent and is_written_call(subject)}
    for request in each.requests if starting else ():
        read, cold, *_ = request.rates
        high = _SUBAGENT_WRITES * cold + _SUBAGENT_READS * read
        for at, *_ in request.charges:
            if at in starting:
                yield Unlogged.SUBAGENTS, each.profile.bare_head * read, high
