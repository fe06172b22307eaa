"""`cache-break` reports misses that the user could have avoided, and `cache-miss` the rest."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ctxscope.analysis.advice.bill_finding import finding_at, times
from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.analysis.cache_miss import MissReason
from ctxscope.analysis.cost.bill import ItemisedBill, PlacedMiss

_SMALLEST_BREAK = 10_000
_SHORTEST_PAUSE = 1200
"""Nobody plans for a few minutes of reading or thinking."""


def cache_misses(bill: ItemisedBill) -> Iterator[Finding]:
    breaks: dict[tuple[str, str], list[PlacedMiss]] = {}
    for group in bill.misses:
        others = []
        for placed in group.misses:
            if _was_avoidable(placed):
                breaks.setdefault((placed.miss.reason, placed.miss.skill), []).append(placed)
            else:
                others.append(placed)
        if sum(placed.miss.tokens for placed in others) >= _SMALLEST_BREAK:
            yield _other_misses(others)
    yield from map(_cache_break, breaks.values())


def _was_avoidable(placed: PlacedMiss) -> bool:
    _, request, miss = placed
    if miss.tokens < _SMALLEST_BREAK or request.compacted_from:
        return False
    if miss.reason == MissReason.IDLE:
        return request.pause >= _SHORTEST_PAUSE
    return miss.reason in (MissReason.MODEL, MissReason.EDIT)


def _cache_break(misses: Sequence[PlacedMiss]) -> Finding:
    each, request, miss = misses[0]
    how_often = f" {times(len(misses))}, the largest loss" if misses[1:] else ""
    message = f"The prompt cache was lost{how_often} on turn {request.turn}: {miss.cause}"
    if miss.skill:
        return _finding("cache-break", misses, *_switch_by_a_skill(misses))
    if miss.reason == MissReason.MODEL:
        fix = "Choose the model at the start, or switch just after a compaction."
    elif miss.reason == MissReason.EDIT:
        fix = "Change tools, servers and instructions between sessions, or just after a compaction."
    else:
        fix = (
            f"Before a break, {each.profile.to_compact}. After one, {each.profile.to_start_afresh} "
            "and paste the note from `ctxscope handoff`."
        )
    return _finding("cache-break", misses, message, fix)


def _switch_by_a_skill(misses: Sequence[PlacedMiss]) -> tuple[str, str]:
    each, first, miss = min(misses, key=lambda placed: placed.request.time or 0)
    later = (request for request in each.requests if request.turn >= first.turn)
    on_it = list(takewhile(lambda request: request.model == first.model, later))
    message = (
        f"The skill {miss.skill} switched the model to {first.model} on turn {first.turn}, for "
        f"{len(on_it):,} of {len(each.requests):,} turns, and the prompt cache was lost "
        f"{times(len(misses))}"
    )
    return message, "Remove `model` from the skill's front matter, or run the skill in a subagent."


def _other_misses(misses: Sequence[PlacedMiss]) -> Finding:
    """These misses share a cause, for which no fix is sure, so they are a note."""
    each, request, miss = misses[0]
    how_often = f" {times(len(misses))}, the largest miss" if misses[1:] else ""
    cause = miss.cause
    fix = (
        "No setting prevents this. A miss costs less on a smaller context, so "
        f"{each.profile.to_compact_sooner}."
    )
    # A provider that caches unasked can miss by chance, so there the place says nothing.
    if miss.reason == MissReason.UNKNOWN and miss.is_in_head and request.cache_write:
        cause = "the prefix broke before the conversation, and the log does not say why"
        fix = (
            "See what came just before that turn. A resumed session, a message from a background "
            "task, an MCP server that reconnects or an edited instruction file can each do this."
        )
    elif miss.reason == MissReason.UNKNOWN:
        cause = f"the prefix broke at token {request.cache_read:,}, and the log does not say why"
    message = f"The prompt cache missed{how_often} on turn {request.turn}: {cause}"
    return _finding("cache-miss", misses, message, fix, Severity.NOTE)


def _finding(
    rule: str,
    misses: Sequence[PlacedMiss],
    message: str,
    fix: str,
    severity: Severity = Severity.WARNING,
) -> Finding:
    each, request, _ = misses[0]
    tokens = sum(placed.miss.tokens for placed in misses)
    cost = sum(placed.miss.cost for placed in misses)
    return finding_at(
        each,
        request,
        rule,
        message,
        fix,
        tokens=tokens,
        turns=len(misses),
        cost=cost,
        severity=severity,
    )
