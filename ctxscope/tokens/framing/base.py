"""A sizer measures a message: its texts, and the provider's own tags around each of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctxscope.model.basis import Basis
from ctxscope.model.enums import Kind
from ctxscope.model.segment import BlockType, Message, Segment
from ctxscope.tokens.tokenizers.base import TAGS, Edges, Tokenizer

Overheads = Iterator[tuple[int, int]]
"""Each item is a segment's position, and the tokens to add to it."""

_PDF_PAGE = 2200


class SegmentSize(NamedTuple):
    tokens: int
    basis: Basis

    def plus(self, tokens: int) -> "SegmentSize":
        return SegmentSize(self.tokens + tokens, self.basis)


@dataclass(frozen=True)
class MessageSizer(ABC):
    """A sizer joins a tokenizer to the framing that goes with it."""

    tokenizer: Tokenizer

    def measure_head(self, head: Message) -> list[SegmentSize]:
        """The provider's preamble for having tools at all is no one tool's, and stays unseen."""
        return self._contents(head)

    def measure(self, message: Message) -> list[SegmentSize]:
        """Return the size of each segment: its text, and its share of the message's overhead."""
        counts = self._contents(message)
        is_reply = message.role == "assistant"
        overheads = self._reply_overheads if is_reply else self._input_overheads
        for position, extra in overheads(message.segments):
            counts[position] = counts[position].plus(extra)
        hidden = [
            at for at, s in enumerate(message.segments) if s.block_type is BlockType.HIDDEN_THINKING
        ]
        if hidden and (tokens := self._hidden_thinking(message, counts)) is not None:
            self._share_out(tokens, hidden, message, counts)
        for at, segment in enumerate(message.segments):
            if segment.unlogged_wording:
                wording = segment.unlogged_wording.in_vocabulary(self.tokenizer.name)
                counts[at] = SegmentSize(max(counts[at].tokens + wording, 0), Basis.ESTIMATED)
        return counts

    @abstractmethod
    def _reply_overheads(self, segments: Sequence[Segment]) -> Overheads: ...

    @abstractmethod
    def _input_overheads(self, segments: Sequence[Segment]) -> Overheads: ...

    @abstractmethod
    def _special(self, segment: Segment) -> SegmentSize | None:
        """Return the size of a segment that is not simply its text."""

    @abstractmethod
    def _hidden_thinking(self, reply: Message, counts: Sequence[SegmentSize]) -> int | None:
        """Return the tokens of a reply's hidden thinking, where its usage tells."""

    def _edges(self, segment: Segment, role: str) -> Edges:
        return TAGS

    def _name(self, segment: Segment) -> int:
        return self.tokenizer.count_embedded(segment.call.tool) if segment.call else 0

    def _contents(self, message: Message) -> list[SegmentSize]:
        segments, role = message.segments, message.role
        counts = [self._content(segment, role) for segment in segments]
        for string in _split_strings(segments):
            # Pieces of one string need not add up to it; the client's own words take the slack.
            whole = "".join(segments[at].text for at in string)
            slack = self.tokenizer.count_embedded(whole, self._edges(segments[string[0]], role))
            slack -= sum(counts[at].tokens for at in string)
            for at in sorted(string, key=lambda at: _slack_order(segments[at], counts[at])):
                share = max(slack, -counts[at].tokens)
                counts[at] = counts[at].plus(share)
                slack -= share
        return counts

    def _content(self, segment: Segment, role: str) -> SegmentSize:
        if segment.block_type is BlockType.SIZED:
            return SegmentSize(segment.extent[0], Basis.ESTIMATED)
        if segment.block_type is BlockType.PDF:
            return SegmentSize(segment.extent[0] * _PDF_PAGE, Basis.ESTIMATED)
        return self._special(segment) or SegmentSize(
            self.tokenizer.count_embedded(segment.text, self._edges(segment, role)),
            Basis.ESTIMATED if self.tokenizer.caveat(segment.text) else self.tokenizer.basis,
        )

    def _share_out(
        self, tokens: int, hidden: list[int], reply: Message, counts: list[SegmentSize]
    ) -> None:
        is_exact = self.tokenizer.basis is Basis.COUNTED and len(hidden) == 1
        weights = [sum(reply.segments[at].extent) + 1 for at in hidden]
        for position, at in enumerate(hidden):
            share = tokens * weights[position] // sum(weights[position:])
            counts[at] = SegmentSize(share, Basis.REPORTED if is_exact else Basis.ESTIMATED)
            tokens -= share


def _split_strings(segments: Sequence[Segment]) -> Iterator[range]:
    """Yield the positions of each string that is split over several segments."""
    start = 0
    for end in range(1, len(segments) + 1):
        if end == len(segments) or not segments[end].continues:
            if end - start > 1:
                yield range(start, end)
            start = end


def _slack_order(segment: Segment, count: SegmentSize) -> tuple[bool, bool, int]:
    return segment.path is not None, segment.kind is not Kind.REMINDERS, -count.tokens
