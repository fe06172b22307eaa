"""This module reprices the recorded turns as if one thing had been done differently.

The agent is taken to behave as it did. Two savings overlap, so they must never be added.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from ctxscope.analysis.cost.attribution import CarriedPart, Request, Role, Subject
from ctxscope.analysis.cost.spending import ThreadSpending
from ctxscope.model.enums import Kind
from ctxscope.model.profile import Rereading

HANDOFF_NOTE = 2_000
_NO_REREADING = Rereading(0, 0)


class Lever(StrEnum):
    FRESH_AFTER_IDLE = "fresh-after-idle"
    COMPACT_AT = "compact-at"
    CAP_OUTPUT = "cap-output"
    WITHOUT = "without"
    SMALLER_HEAD = "smaller-head"


class Change(NamedTuple):
    lever: Lever
    tokens: int = 0
    name: str = ""


USUAL_CHANGES = (
    Change(Lever.FRESH_AFTER_IDLE),
    Change(Lever.COMPACT_AT, 100_000),
    Change(Lever.CAP_OUTPUT, 2_000),
    Change(Lever.SMALLER_HEAD, 10_000),
)


class Saving(NamedTuple):
    """These dollars are estimates. They are negative if the change would have cost more."""

    change: Change
    low: float = 0
    likely: float = 0
    high: float = 0
    times: int = 0
    """The change would have applied this many times."""


def saving(threads: Sequence[ThreadSpending], change: Change) -> Saving:
    each = [_LEVERS[change.lever](thread, change) for thread in threads]
    low, likely, high = (sum(amounts[at] for amounts in each) for at in range(3))
    times = sum(times for *_, times in each)
    return Saving(change, min(low, likely, high), likely, max(low, likely, high), times)


_Amounts = tuple[float, float, float, int]
"""These are the low, likely and high savings of one thread, and how often the change applied."""
_NOTHING: _Amounts = (0, 0, 0, 0)


def _restarts(each: ThreadSpending, change: Change) -> _Amounts:
    """The range runs from heavy rereading after each restart to none."""
    requests = each.thread.requests
    if change.lever is Lever.COMPACT_AT:
        can_apply = any(request.size > change.tokens for request in requests)
    else:
        can_apply = any(map(_follows_a_long_pause, requests))
    if not each.is_main or not can_apply:
        return _NOTHING
    profile = each.profile
    likely, times = _reprice(each, change, profile.usual_rereading)
    if not likely and not times:
        return _NOTHING
    low, high = (_reprice(each, change, r)[0] for r in (profile.heavy_rereading, _NO_REREADING))
    return low, likely, high, times


def _reprice(each: ThreadSpending, change: Change, rereading: Rereading) -> tuple[float, int]:
    """Follow how many tokens smaller each request would have been, until a real compaction."""
    profile = each.profile
    compacts = change.lever is Lever.COMPACT_AT
    kept = each.thread.start_size + (profile.kept_by_compaction if compacts else HANDOFF_NOTE)
    worthwhile = kept + profile.usual_rereading.tokens
    restarted = kept + rereading.tokens
    saved = dropped = 0.0
    times = 0
    for request, is_covered in zip(each.thread.requests, each.is_covered, strict=True):
        if request.compacted_from:
            dropped = 0
        if request.compacted_from or not request.is_priced:
            continue
        old = request.size - request.new_tokens
        dropped = min(dropped, max(old - kept, 0))
        if compacts:
            is_due = request.size - dropped > change.tokens
        else:
            is_due = _follows_a_long_pause(request)
        if is_due and old - dropped > worthwhile:
            paid = request.old_cost + (request.miss.cost if request.miss else 0)
            instead = _cost_of_a_restart(request, restarted, rereading)
            if compacts:  # The request for the summary reads everything once more.
                instead += (
                    paid - _saving(request, kept, dropped) + profile.summary * request.rates.output
                )
            saved += (paid - instead) * is_covered
            times += is_covered
            dropped = old - restarted
        elif dropped and is_covered:
            saved += _saving(request, kept, dropped)
    return saved, times


def _follows_a_long_pause(request: Request) -> bool:
    return request.miss is not None and request.pause > request.rates.cache_seconds


def _cost_of_a_restart(request: Request, size: int, rereading: Rereading) -> float:
    read, cold, *_ = request.rates
    still_cached = min(request.head, request.cache_read, size)
    return still_cached * read + (size - still_cached) * cold + rereading.requests * size * read


def _saving(request: Request, kept: int, dropped: float) -> float:
    """Return what a request saves without the oldest messages, which follow the `kept` tokens."""
    saved = dropped * request.old_rate
    if miss := request.miss:
        served = request.cache_read
        missed = min(kept + dropped, served + miss.tokens) - max(kept, served)
        saved += max(missed, 0) * miss.cost / miss.tokens
    return saved


def _capped_output(each: ThreadSpending, change: Change) -> _Amounts:
    """At the low end, each cut result costs one more request, which fetches as much again."""
    cap, subjects = change.tokens, each.thread.subjects
    low = high = 0.0
    times = 0
    for part in each.thread.parts:
        if part.tokens > cap and subjects[part.subject].kind == Kind.TOOL_OUTPUT:
            cost = _whole_cost(each, part)
            high += cost * (1 - cap / part.tokens)
            low += cost * max(1 - 2 * cap / part.tokens, 0)
            if each.is_covered[part.first]:
                request = each.thread.requests[part.first]
                low -= (request.size - request.new_tokens) * request.rates.read
                times += 1
    return low, high, high, times


def _without(each: ThreadSpending, change: Change) -> _Amounts:
    """At the low end, only what was sent unasked goes, and other calls replace its own."""
    named = {
        at for at, subject in enumerate(each.thread.subjects) if _is_named(subject, change.name)
    }
    low = high = 0.0
    times = 0
    for part in (part for part in each.thread.parts if part.subject in named):
        cost = _whole_cost(each, part)
        high += cost
        low += cost * (each.thread.subjects[part.subject].role in (Role.LISTING, Role.OTHER))
        times += bool(each.requests_with(part.first, part.end))
    for request in each.requests if named else ():
        high += sum(cost for subject, cost, _ in request.charges if subject in named)
    return low, high, high, times


def _is_named(subject: Subject, name: str) -> bool:
    wanted = name.strip().replace("\\", "/").removeprefix("./").casefold()
    path = subject.path.replace("\\", "/").casefold()
    names = (subject.server.casefold(), subject.skill.casefold(), path)
    return bool(wanted) and (wanted in names or path.endswith(f"/{wanted}"))


def _smaller_head(each: ThreadSpending, change: Change) -> _Amounts:
    """Only what the user added to the agent's own head can go."""
    cut = min(change.tokens, each.thread.added_size)
    if cut <= 0 or not each.is_main:
        return _NOTHING
    saved = 0.0
    for request in each.requests:
        was_served = request.cache_read >= request.head
        saved += cut * (request.rates.read if was_served else request.rates.cold)
    return saved, saved, saved, 1


def _whole_cost(each: ThreadSpending, part: CarriedPart) -> float:
    return each.cost_of(part) + each.cost_of_misses(part)


_LEVERS: dict[Lever, Callable[[ThreadSpending, Change], _Amounts]] = {
    Lever.FRESH_AFTER_IDLE: _restarts,
    Lever.COMPACT_AT: _restarts,
    Lever.CAP_OUTPUT: _capped_output,
    Lever.WITHOUT: _without,
    Lever.SMALLER_HEAD: _smaller_head,
}
