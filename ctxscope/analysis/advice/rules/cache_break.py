"""`cache-break` reports cache misses that the user could have avoided."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from ctxscope.analysis import cache_miss
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.lifetimes import PartLifetime
from ctxscope.analysis.advice.rules.repeated_reads import times
from ctxscope.analysis.cache_miss import CacheMiss, FirstChange, MissReason
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind
from ctxscope.model.segment import Segment
from ctxscope.model.session import Session, TurnDelta
from ctxscope.model.turn import Turn

_SMALLEST_MISS = 10_000
_SHORTEST_BREAK = timedelta(minutes=10)
_SETUP_KINDS = frozenset({Kind.TOOLS, Kind.SYSTEM, *INSTRUCTION_KINDS})
_FIXES = {
    MissReason.MODEL: "Choose the model at the start, or switch just after a compaction.",
    MissReason.EDIT: "Change tools, servers and instructions between sessions, "
    "or just after a compaction.",
    MissReason.IDLE: "Compact before a break, or start a new session with a short handoff note.",
}


class CacheBreaks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._by_reason: dict[MissReason, list[tuple[int, CacheMiss]]] = {}

    def observe(
        self,
        delta: TurnDelta,
        entered: Sequence[tuple[Segment, PartLifetime]],
        left: Sequence[PartLifetime],
    ) -> None:
        turn = delta.turn
        if not turn.parent or turn.compacted:
            return
        before = self._session.turns[turn.parent - 1]
        if cache_miss.missed_tokens(before, turn) < _SMALLEST_MISS:
            return
        shared, edit = _change_of_setup(delta, entered, left)
        miss = cache_miss.explain(self._session, turn.turn, shared, edit)
        if not miss or miss.reason not in _FIXES:
            return
        if miss.reason is not MissReason.IDLE or _is_a_break(before, turn):
            self._by_reason.setdefault(miss.reason, []).append((turn.turn, miss))

    def findings(self) -> Iterator[Finding]:
        for reason, misses in self._by_reason.items():
            turn, worst = max(misses, key=lambda pair: pair[1].tokens)
            costs = [miss.cost for _, miss in misses if miss.cost is not None]
            how_often = f" {times(len(misses))}, the largest loss" if len(misses) > 1 else ""
            yield Finding(
                rule="cache-break",
                message=f"The prompt cache was lost{how_often} on turn {turn}: {worst.cause}",
                fix=_FIXES[reason],
                turn=turn,
                tokens=round(sum(miss.tokens for _, miss in misses) / len(misses)),
                turns=len(misses),
                cost=sum(costs) if costs else None,
            )


def _is_a_break(before: Turn, after: Turn) -> bool:
    """Nobody plans for a few minutes of reading or thinking."""
    return bool(before.time and after.time and after.time - before.time >= _SHORTEST_BREAK)


def _change_of_setup(
    delta: TurnDelta, entered: Sequence[tuple[Segment, PartLifetime]], left: Sequence[PartLifetime]
) -> tuple[int, FirstChange | None]:
    """Return the tokens before the first change to the tools or instructions, and that change."""
    gone = {lifetime.id: lifetime for lifetime in left if lifetime.kind in _SETUP_KINDS}
    for segment, lifetime in entered:
        if lifetime.id in gone or (lifetime.kind is Kind.TOOLS and lifetime.call and delta.removed):
            change = "changed" if lifetime.id in gone else "added"
            return delta.part(segment).start, FirstChange(lifetime.label, f"was {change}")
    if any(segment.changes_tools for segment, _ in entered):
        return 0, cache_miss.TOOLS_CHANGED
    if gone:
        return 0, FirstChange(
            min(gone.values(), key=lambda lifetime: lifetime.order).label, "was removed"
        )
    return delta.size, None
