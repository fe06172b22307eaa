"""Counts a turn's messages, and reconciles the count with what the provider reported."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxscope.assembly.branch import Branches, Held, Replay
from ctxscope.assembly.unseen import Reckoning, Unseen
from ctxscope.model.segment import Message
from ctxscope.model.session import Progress
from ctxscope.model.turn import Turn
from ctxscope.tokens.framing import Count, Meter

_REMEMBERED_MESSAGES = 40_000


class Counted(NamedTuple):
    held: Held
    counts: Sequence[Count]


class Tally(NamedTuple):
    """One turn's request, counted."""

    head: Counted
    messages: list[Counted]
    unseen: list[Unseen]
    counted: int


class Tallies:
    """Counts with one meter. A message is measured once, however many turns carry it."""

    def __init__(self, branches: Branches, meter: Meter, progress: Progress) -> None:
        self._branches = branches
        self._meter = meter
        self._progress = progress
        self._measured: dict[int, tuple[Message, list[Count], int]] = {}
        self._message_totals: dict[int, int] = {}

    def tally(self, turn: Turn) -> Tally:
        lineage = self._branches.since_compaction(turn.turn)
        replay, reckoning, totals = Replay(), Reckoning(), [0]
        counts: list[Sequence[Count]] = []
        model = None
        for done, each in enumerate(lineage):
            self._progress("Counting", done, len(lineage))
            kept = replay.apply(each.turn, self._branches.step(each.turn))
            del totals[kept + 1 :], counts[kept:]
            for held in replay.messages[kept:]:
                measured, total = self._measure(held.message)
                counts.append(measured)
                totals.append(totals[-1] + total)
            head, counted = self._measure(replay.head.message, is_head=True)
            counted += totals[-1]
            if each.model != model:  # Another model has another hidden prefix.
                reckoning, model = Reckoning(), each.model
            if each.reported is not None:
                reckoning.add(each.turn, len(replay.messages), each.reported - counted)
        unseen = [] if turn.reported is None else [u for u in reckoning.entries if u.tokens]
        messages = list(map(Counted, replay.messages, counts))
        return Tally(Counted(replay.head, head), messages, unseen, counted)

    def counted(self, turn: Turn) -> int:
        """A turn's count alone. Asked in order, most turns cost only what they added."""
        step = self._branches.step(turn.turn)
        _, head = self._measure(step.head, is_head=True)
        added = sum(self._measure(message)[1] for message in step.messages)
        if step.dropped is None:
            total = added
        elif step.dropped == 0 and turn.parent in self._message_totals:
            total = self._message_totals[turn.parent] + added
        else:
            total = self.tally(turn).counted - head
        self._message_totals[turn.turn] = total
        return head + total

    def _measure(self, message: Message, is_head: bool = False) -> tuple[list[Count], int]:
        # Keyed by identity, as hashing a message would read all of it. The entry keeps it alive.
        known = self._measured.get(id(message))
        if known is None:
            if len(self._measured) >= _REMEMBERED_MESSAGES:
                self._measured.clear()
            counts = self._meter.measure_head(message) if is_head else self._meter.measure(message)
            known = self._measured[id(message)] = (message, counts, sum(c.tokens for c in counts))
        return known[1], known[2]
