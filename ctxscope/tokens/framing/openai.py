"""This module holds OpenAI's overheads, which were fitted to the usage in public Codex logs.

They also stand in for providers whose own are not known, whose counts are estimates anyway.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxscope.model.basis import Basis
from ctxscope.model.segment import BlockType, Message, Segment
from ctxscope.tokens.framing import images
from ctxscope.tokens.framing.base import MessageSizer, Overheads, SegmentSize

_MESSAGE = 4
_MESSAGE_BEFORE_A_CALL = 7
_REASONING = 2
_END_OF_REPLY = 2
_LONE_CALL = 11
_FREE_FORM_CALL = 9
_CALL_GROUP = 20
_GROUPED_CALL = 7
_RESULT = 7


@dataclass(frozen=True)
class OpenAISizer(MessageSizer):
    model: str = ""

    def _special(self, segment: Segment) -> SegmentSize | None:
        count = self.tokenizer.count_embedded
        match segment.block_type:
            case BlockType.IMAGE:
                tokens = images.other_tokens(segment.extent, segment.image_detail, self.model)
                return SegmentSize(tokens, Basis.ESTIMATED)
            case BlockType.HIDDEN_THINKING:
                return SegmentSize(0, Basis.ESTIMATED)
            case BlockType.SCHEMA:
                # The provider rewrites a schema before the model reads it.
                return SegmentSize(count(segment.text), Basis.ESTIMATED)
            case BlockType.CALL:
                return SegmentSize(count(segment.text) + self._name(segment), self.tokenizer.basis)
        return None

    def _reply_overheads(self, segments: Sequence[Segment]) -> Overheads:
        calls = [at for at, segment in enumerate(segments) if segment.block_type is BlockType.CALL]
        for at, segment in enumerate(segments):
            if segment.block_type is BlockType.TEXT:
                yield at, _MESSAGE_BEFORE_A_CALL if calls else _MESSAGE
        if len(calls) > 1:
            yield from ((at, _GROUPED_CALL) for at in calls)
            yield calls[0], _CALL_GROUP + _END_OF_REPLY
        elif calls:
            is_json = segments[calls[0]].text.startswith("{")
            yield calls[0], (_LONE_CALL if is_json else _FREE_FORM_CALL) + _END_OF_REPLY
        elif segments and segments[-1].block_type is BlockType.TEXT:
            yield len(segments) - 1, _END_OF_REPLY

    def _input_overheads(self, segments: Sequence[Segment]) -> Overheads:
        results: dict[str, int] = {}
        for at, segment in enumerate(segments):
            if segment.call and segment.call.id:
                results.setdefault(segment.call.id, at)
        yield from ((at, _RESULT + self._name(segments[at])) for at in results.values())
        # A file costs the same wherever it stands, so the message's overhead is another's.
        own = (at for at, segment in enumerate(segments) if segment.path is None)
        if not results and (first := next(own, None)) is not None:
            yield first, _MESSAGE

    def _hidden_thinking(self, reply: Message, counts: Sequence[SegmentSize]) -> int | None:
        return None if reply.reasoning_tokens is None else reply.reasoning_tokens + _REASONING
