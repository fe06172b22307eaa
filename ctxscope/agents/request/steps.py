"""This module makes steps of bodies. It splits the history that they repeat only once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ctxscope.agents.request import formats, labels, validation
from ctxscope.agents.request.formats import RequestFormat
from ctxscope.agents.request.parents import digest, item_digest
from ctxscope.agents.request.read_tools import with_reads
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Message, Segment, Step
from ctxscope.wire.json_values import Json

_REMEMBERED_ROUNDS = 20_000


class Steps:
    def __init__(self, read_tools: Sequence[str]) -> None:
        self._read_tools = read_tools
        self._heads: dict[tuple[str, str], Message] = {}
        self._rounds: dict[int, tuple[Message, ...]] = {}

    def of(self, body: Json, format_: RequestFormat) -> Step:
        messages = self._messages(formats.items_of(body), format_)
        return Step(head=self._head(body, format_), dropped=None, messages=_numbered(messages))

    def labelled(self, items: Sequence[Json], format_: RequestFormat) -> tuple[Message, ...]:
        messages = map(labels.by_role, format_.messages(items))
        return with_reads(messages, self._read_tools) if self._read_tools else tuple(messages)

    def _head(self, body: Json, format_: RequestFormat) -> Message:
        key = format_.name, digest({**body, validation.conversation_key(body): None})
        if key not in self._heads:
            self._heads[key] = format_.head(body)
        return self._heads[key]

    def _messages(self, items: Sequence[Json], format_: RequestFormat) -> Iterator[Message]:
        if len(self._rounds) > _REMEMBERED_ROUNDS:
            self._rounds.clear()
        key = hash(format_.name)
        for round_ in _rounds(items):
            # Keyed by all that precedes it too: no segment may stand twice in one document.
            key = hash((key, *map(item_digest, round_)))
            if key not in self._rounds:
                self._rounds[key] = self.labelled(round_, format_)
            yield from self._rounds[key]


def _rounds(items: Sequence[Json]) -> Iterator[Sequence[Json]]:
    """Yield each reply with what answers it, so that a result is read together with its call."""
    start = 0
    for at in range(1, len(items)):
        if formats.is_reply(items[at]) and not formats.is_reply(items[at - 1]):
            yield items[start:at]
            start = at
    yield items[start:]


def _numbered(messages: Iterable[Message]) -> tuple[Message, ...]:
    """The newest prompt is found by its id, so the same words typed again need another."""
    copies: Counter[str] = Counter()

    def number(segment: Segment) -> Segment:
        if segment.kind is not Kind.PROMPT:
            return segment
        copies[segment.id] += 1
        copy = copies[segment.id]
        return segment._replace(id=f"{segment.id}:{copy}") if copy > 1 else segment

    pairs = ((message, tuple(map(number, message.segments))) for message in messages)
    return tuple(m if new == m.segments else m._replace(segments=new) for m, new in pairs)
