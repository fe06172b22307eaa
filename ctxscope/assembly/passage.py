"""A pass over many turns that costs what they added, not a document for each."""

from collections.abc import Iterable, Iterator

from ctxscope.assembly import parts
from ctxscope.assembly.branch import Branches
from ctxscope.assembly.tally import Counted, Tallies, Walk
from ctxscope.model.document import Part
from ctxscope.model.segment import Segment
from ctxscope.model.turn import Turn
from ctxscope.model.vocabulary import Kind

_HEAD = -1


class Passage:
    """Implements `Moment`, moving from turn to turn."""

    turn: Turn
    _walk: Walk

    def __init__(self, branches: Branches) -> None:
        self._branches = branches
        self._tallies: Tallies | None = None
        self._messages: list[Counted] = []
        self._places: dict[int, tuple[int, int]] = {}
        """The message and the position in it of each segment, by identity."""
        self.removed: list[Segment] = []
        self.added: list[Segment] = []

    def move_to(self, turn: Turn, tallies: Tallies) -> None:
        old_head = [self._walk.head] if self._tallies else []
        if tallies is self._tallies and turn.parent == self.turn.turn:
            kept = self._walk.advance(turn, self._branches.step(turn.turn))
        else:
            self._walk, kept = tallies.walk_to(turn), 0
        self.turn, self._tallies = turn, tallies
        gone, new = self._messages[kept:], list(enumerate(self._walk.messages[kept:], kept))
        self._messages[kept:] = self._walk.messages[kept:]
        if not old_head or old_head[0].held.message is not self._walk.head.held.message:
            gone, new = old_head + gone, [(_HEAD, self._walk.head), *new]
        self.removed = list(_segments(gone))
        self.added = list(_segments(counted for _, counted in new))
        for segment in self.removed:
            del self._places[id(segment)]
        for message, counted in new:
            for position, segment in enumerate(counted.held.message.segments):
                self._places[id(segment)] = (message, position)

    @property
    def size(self) -> int:
        return max(self._walk.counted, self.turn.reported or 0)

    def segments(self) -> Iterator[Segment]:
        return _segments([self._walk.head, *self._messages])

    def tokens(self, segment: Segment) -> int:
        message, position = self._places[id(segment)]
        return self._message(message).counts[position].tokens

    def part(self, segment: Segment) -> Part:
        message, position = self._places[id(segment)]
        held, counts = self._message(message)
        start = 0 if message == _HEAD else self._walk.start_of(message)
        start += sum(count.tokens for count in counts[:position])
        prompt = parts.newest_prompt(self._messages) if segment.kind is Kind.PROMPT else None
        role, entered = held.message.role, held.entered[position]
        return parts.part(segment, segment.id, role, entered, start, counts[position], prompt)

    def _message(self, index: int) -> Counted:
        return self._walk.head if index == _HEAD else self._messages[index]


def _segments(messages: Iterable[Counted]) -> Iterator[Segment]:
    return (segment for counted in messages for segment in counted.held.message.segments)
