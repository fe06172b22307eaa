"""Counts a turn's messages, and reconciles the count with what the provider reported."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxscope.assembly.branch import Branches, Held, Replay
from ctxscope.assembly.unseen import Reckoning, Unseen
from ctxscope.model.segment import Message, Step
from ctxscope.model.session import Progress
from ctxscope.model.turn import Turn
from ctxscope.tokens.meter import Count, Meter

_REMEMBERED_MESSAGES = 40_000


class Counted(NamedTuple):
    held: Held
    counts: Sequence[Count]


class Tallies:
    """Counts with one meter. A message is measured once, however many turns carry it."""

    def __init__(self, branches: Branches, meter: Meter, progress: Progress) -> None:
        self._branches = branches
        self._meter = meter
        self._progress = progress
        self._measured: dict[int, tuple[Message, list[Count], int]] = {}
        self._message_totals: dict[int, int] = {}

    def walk_to(self, turn: Turn) -> "Walk":
        lineage, walk = self._branches.since_compaction(turn.turn), Walk(self)
        for done, each in enumerate(lineage):
            self._progress("Counting", done, len(lineage))
            walk.advance(each, self._branches.step(each.turn))
        return walk

    def counted(self, turn: Turn) -> int:
        """A turn's count alone. Asked in order, most turns cost only what they added."""
        step = self._branches.step(turn.turn)
        _, head = self.measure(step.head, is_head=True)
        added = sum(self.measure(message)[1] for message in step.messages)
        if step.dropped is None:
            total = added
        elif step.dropped == 0 and turn.parent in self._message_totals:
            total = self._message_totals[turn.parent] + added
        else:
            total = self.walk_to(turn).counted - head
        self._message_totals[turn.turn] = total
        return head + total

    def measure(self, message: Message, is_head: bool = False) -> tuple[list[Count], int]:
        # Keyed by identity, as hashing a message would read all of it. The entry keeps it alive.
        known = self._measured.get(id(message))
        if known is None:
            if len(self._measured) >= _REMEMBERED_MESSAGES:
                self._measured.clear()
            counts = self._meter.measure_head(message) if is_head else self._meter.measure(message)
            known = self._measured[id(message)] = (message, counts, sum(c.tokens for c in counts))
        return known[1], known[2]


class Walk:
    """The counted request of a turn, which can move on to a child of that turn."""

    def __init__(self, tallies: Tallies) -> None:
        self._tallies = tallies
        self._replay = Replay()
        self._reckoning = Reckoning()
        self._turn: Turn | None = None
        self.head = Counted(self._replay.head, ())
        self.messages: list[Counted] = []
        self._head_tokens = 0
        self._tokens_before = [0]

    def advance(self, turn: Turn, step: Step) -> int:
        """Returns how many messages are unchanged."""
        kept = self._replay.apply(turn.turn, step)
        counts, self._head_tokens = self._tallies.measure(step.head, is_head=True)
        self.head = Counted(self._replay.head, counts)
        del self._tokens_before[kept + 1 :], self.messages[kept:]
        for held in self._replay.messages[kept:]:
            counts, total = self._tallies.measure(held.message)
            self.messages.append(Counted(held, counts))
            self._tokens_before.append(self._tokens_before[-1] + total)
        # Another model has another hidden prefix, and a compaction drops what was unseen.
        if turn.compacted or (self._turn and self._turn.model != turn.model):
            self._reckoning = Reckoning()
        if turn.reported is not None:
            self._reckoning.add(turn.turn, len(self.messages), turn.reported - self.counted)
        self._turn = turn
        return kept

    @property
    def counted(self) -> int:
        return self._head_tokens + self._tokens_before[-1]

    @property
    def unseen(self) -> list[Unseen]:
        if not self._turn or self._turn.reported is None:
            return []
        return [entry for entry in self._reckoning.entries if entry.tokens]

    def start_of(self, message: int) -> int:
        unseen = sum(entry.tokens for entry in self.unseen if entry.after <= message)
        return self._head_tokens + self._tokens_before[message] + unseen
