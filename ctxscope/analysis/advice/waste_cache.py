"""Cache misses that the user could have avoided."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from ctxscope.analysis import cache_miss
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.session_stays import Stay
from ctxscope.analysis.advice.waste_reads import times
from ctxscope.analysis.cache_miss import CacheMiss, Edit, Reason
from ctxscope.model.segment import Segment
from ctxscope.model.session import Moment, Session
from ctxscope.model.turn import Turn
from ctxscope.model.vocabulary import INSTRUCTION_KINDS, Kind

_SMALLEST_MISS = 10_000
_SHORTEST_BREAK = timedelta(minutes=10)
_SETUP_KINDS = frozenset({Kind.TOOLS, Kind.SYSTEM, *INSTRUCTION_KINDS})
_FIXES = {
    Reason.MODEL: "Choose the model at the start, or switch just after a compaction.",
    Reason.EDIT: "Change tools, servers and instructions between sessions, "
    "or just after a compaction.",
    Reason.IDLE: "Compact before a break, or come back to a new session with a short handoff note.",
}


class CacheBreaks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._by_reason: dict[Reason, list[tuple[int, CacheMiss]]] = {}

    def see(
        self, moment: Moment, entered: Sequence[tuple[Segment, Stay]], left: Sequence[Stay]
    ) -> None:
        turn = moment.turn
        if not turn.parent or turn.compacted:
            return
        before = self._session.turns[turn.parent - 1]
        if cache_miss.missed(before, turn) < _SMALLEST_MISS:
            return
        shared, edit = _change_of_setup(moment, entered, left)
        miss = cache_miss.explain(self._session, turn.turn, shared, edit)
        if not miss or miss.reason not in _FIXES:
            return
        if miss.reason is not Reason.IDLE or _is_a_break(before, turn):
            self._by_reason.setdefault(miss.reason, []).append((turn.turn, miss))

    def findings(self) -> Iterator[Finding]:
        for reason, misses in self._by_reason.items():
            turn, worst = max(misses, key=lambda each: each[1].tokens)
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
    moment: Moment, entered: Sequence[tuple[Segment, Stay]], left: Sequence[Stay]
) -> tuple[int, Edit | None]:
    """The tokens ahead of the first change to what precedes the conversation, and that change."""
    gone = {stay.id: stay for stay in left if stay.kind in _SETUP_KINDS}
    for segment, stay in entered:
        if stay.id in gone or (stay.kind is Kind.TOOLS and stay.call and moment.removed):
            change = "changed" if stay.id in gone else "added"
            return moment.part(segment).start, Edit(stay.label, f"was {change}")
    if gone:
        return 0, Edit(min(gone.values(), key=lambda stay: stay.order).label, "was removed")
    return moment.size, None
