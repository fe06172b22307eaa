"""A cursor passes over many turns, and pays for what each changed rather than for a document."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from ctxscope.assembly.counting.count import (
    CountedMessage,
    CountedRequest,
    MessageCounter,
    count_request,
)
from ctxscope.assembly.counting.layout import make_part
from ctxscope.assembly.counting.replay import StepCache
from ctxscope.model.document import Part
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Segment
from ctxscope.model.session import Progress
from ctxscope.model.turn import Turn

_HEAD = -1
"""The head has this position, since it comes before the first message."""


class _Position(NamedTuple):
    message: int
    segment: int
    tokens: int


class TurnCursor:
    """This implements `TurnDelta`. Its dictionaries are keyed by the identity of a segment."""

    turn: Turn
    _request: CountedRequest

    def __init__(self, steps: StepCache, progress: Progress) -> None:
        self._steps = steps
        self._progress = progress
        self._head: CountedMessage | None = None
        self._messages: list[CountedMessage] = []
        self._positions: dict[int, _Position] = {}
        self._removed_positions: dict[int, _Position] = {}
        self._prompts: dict[int, Segment] = {}
        self._kinds: Counter[Kind] = Counter()
        self.removed: list[Segment] = []
        self.added: list[Segment] = []

    def move_to(self, turn: Turn, counter: MessageCounter) -> None:
        if self._head and counter is self._request.counter and turn.parent == self.turn.turn:
            kept = self._request.advance(turn, self._steps.step(turn.turn))
        else:
            self._request = count_request(turn, self._steps, counter, self._progress)
            kept = 0
        self.turn = turn

        head, messages = self._request.head, self._request.messages
        gone = self._messages[kept:]
        new = list(enumerate(messages[kept:], kept))
        if self._head is None or self._head.message is not head.message:
            gone = [self._head, *gone] if self._head else gone
            new = [(_HEAD, head), *new]
        self._head = head
        self._messages[kept:] = messages[kept:]
        self._remove(gone)
        self._add(new)

    @property
    def size(self) -> int:
        return max(self._request.counted + self._request.assumed_unseen, self.turn.reported or 0)

    @property
    def counted(self) -> int:
        return self._request.counted

    @property
    def unseen_head(self) -> int:
        return self._request.unseen_head

    @property
    def head(self) -> int:
        return self._request.start_of(0)

    def kinds(self) -> Counter[Kind]:
        prompt_id = self._newest_prompt_id()
        newest = takewhile(lambda prompt: prompt.id == prompt_id, reversed(self._prompts.values()))
        kinds = self._kinds.copy()
        kinds[Kind.PROMPT] = sum(map(self.tokens, newest))
        kinds[Kind.HISTORY] -= kinds[Kind.PROMPT]
        kinds[Kind.UNSEEN] = self.size - self._request.counted
        return kinds

    def segments(self) -> Iterator[Segment]:
        return _segments([self._request.head, *self._messages])

    def tokens(self, segment: Segment) -> int:
        return (self._positions.get(id(segment)) or self._removed_positions[id(segment)]).tokens

    def start(self, segment: Segment) -> int:
        message_at, at, _ = self._positions[id(segment)]
        before = 0 if message_at == _HEAD else self._request.start_of(message_at)
        return before + sum(size.tokens for size in self._message_at(message_at).sizes[:at])

    def part(self, segment: Segment) -> Part:
        message_at, at, _ = self._positions[id(segment)]
        message, entered, sizes = self._message_at(message_at)
        start, prompt_id = self.start(segment), self._newest_prompt_id()
        return make_part(
            segment, segment.id, message.role, entered[at], start, sizes[at], prompt_id
        )

    def _message_at(self, position: int) -> CountedMessage:
        return self._request.head if position == _HEAD else self._messages[position]

    def _remove(self, messages: Iterable[CountedMessage]) -> None:
        self.removed = list(_segments(messages))
        self._removed_positions = {}
        for segment in self.removed:
            position = self._removed_positions[id(segment)] = self._positions.pop(id(segment))
            self._kinds[segment.lasting_kind] -= position.tokens
            self._prompts.pop(id(segment), None)

    def _add(self, messages: Iterable[tuple[int, CountedMessage]]) -> None:
        self.added = []
        for message_at, (message, _, sizes) in messages:
            for at, segment in enumerate(message.segments):
                self.added.append(segment)
                self._positions[id(segment)] = _Position(message_at, at, sizes[at].tokens)
                self._kinds[segment.lasting_kind] += sizes[at].tokens
                if segment.kind is Kind.PROMPT:
                    self._prompts[id(segment)] = segment

    def _newest_prompt_id(self) -> str | None:
        return next((prompt.id for prompt in reversed(self._prompts.values())), None)


def _segments(messages: Iterable[CountedMessage]) -> Iterator[Segment]:
    return (segment for counted in messages for segment in counted.message.segments)
