"""The first stage replays a branch's steps, to know what each turn held and since when."""

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ctxscope.agents.base import Log
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Message, Segment, Step
from ctxscope.model.turn import Turn, turn_rows

_REMEMBERED_CHARACTERS = 24 << 20


class ReplayedMessage(NamedTuple):
    """This holds a message of a request, and the turn on which each of its segments entered."""

    message: Message
    entered: Sequence[int]


class Replay:
    """A replay holds the request of the turn that was applied last."""

    def __init__(self) -> None:
        self.head = ReplayedMessage(Message(role="system", segments=()), ())
        self.messages: list[ReplayedMessage] = []

    def apply(self, turn: int, step: Step) -> int:
        """Move on to a turn, and say how many messages are unchanged."""
        if step.head is not self.head.message:
            (self.head,) = _carried_over([self.head], [step.head], turn)
        added = step.messages
        if step.dropped is None:
            pairs = zip(self.messages, added, strict=False)
            kept = sum(1 for _ in takewhile(lambda pair: pair[0].message == pair[1], pairs))
            added = added[kept:]
        else:
            kept = max(len(self.messages) - step.dropped, 0)
        self.messages[kept:] = _carried_over(self.messages[kept:], added, turn)
        return kept

    def entered(self) -> dict[str, int]:
        """Return the earliest turn of each id."""
        return {id_: turns[0] for id_, turns in _turns_by_id([self.head, *self.messages]).items()}


class StepCache:
    """This reads a log's steps, and keeps the most recently used."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._steps: OrderedDict[int, Step] = OrderedDict()
        self._characters = 0
        self._carried: dict[int, dict[str, int]] = {}

    def step(self, turn: int) -> Step:
        if turn in self._steps:
            self._steps.move_to_end(turn)
            return self._steps[turn]
        step = self._steps[turn] = self._log.step(turn)
        self._characters += _characters(step)
        while self._characters > _REMEMBERED_CHARACTERS and len(self._steps) > 1:
            self._characters -= _characters(self._steps.popitem(last=False)[1])
        return step

    def since_compaction(self, turn: int) -> list[Turn]:
        """Return the turns that led to this one, from the start or from the last compaction."""
        return [self._log.turns[number - 1] for number in self._turns_since_compaction(turn)]

    def _turns_since_compaction(self, turn: int) -> list[int]:
        branch = [turn]
        turns = turn_rows(self._log.turns)
        while (last := turns[branch[-1] - 1]).parent and not last.compacted:
            branch.append(last.parent)
        return branch[::-1]

    def carried_into(self, first: Turn) -> dict[str, int]:
        """Return when each id entered that was there before a compaction, and still is."""
        if first.turn not in self._carried:
            self._carried[first.turn] = dict(self._trace_back(first))
        return self._carried[first.turn]

    def _trace_back(self, first: Turn) -> Iterator[tuple[str, int]]:
        # A summary is always new, and looking for it would replay many turns in vain.
        kept = (s for s in _segments(self.step(first.turn)) if s.kind is not Kind.SUMMARY)
        open_ids = {segment.id for segment in kept} if first.parent else set()
        while open_ids and first.parent:
            branch = self._turns_since_compaction(first.parent)
            first = self._log.turns[branch[0] - 1]
            # What was there just after a compaction stayed, so those turns need no replay.
            if open_ids <= {segment.id for segment in _segments(self.step(first.turn))}:
                entered = dict.fromkeys(open_ids, first.turn)
            else:
                replay = Replay()
                for turn in branch:
                    replay.apply(turn, self.step(turn))
                entered = {id_: at for id_, at in replay.entered().items() if id_ in open_ids}
            yield from entered.items()
            open_ids = {id_ for id_, at in entered.items() if at == first.turn}


def _carried_over(
    before: list[ReplayedMessage], messages: Sequence[Message], turn: int
) -> list[ReplayedMessage]:
    """A segment that replaces one of the same id has been there since that one entered."""
    if not before:
        return [ReplayedMessage(message, [turn] * len(message.segments)) for message in messages]
    earlier = _turns_by_id(before)
    return [
        ReplayedMessage(
            m, [earlier[s.id].popleft() if earlier.get(s.id) else turn for s in m.segments]
        )
        for m in messages
    ]


def _turns_by_id(messages: list[ReplayedMessage]) -> dict[str, deque[int]]:
    turns: dict[str, deque[int]] = {}
    for message, entered in messages:
        for segment, turn in zip(message.segments, entered, strict=True):
            turns.setdefault(segment.id, deque()).append(turn)
    return turns


def _segments(step: Step) -> Iterator[Segment]:
    return (segment for message in (step.head, *step.messages) for segment in message.segments)


def _characters(step: Step) -> int:
    return sum(len(s.text) + 400 for message in step.messages for s in message.segments)
