"""This module works out what a message to Claude costs beyond its text.

The constants were fitted to the usage in public logs; docs/reference/methods.md has the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ctxscope.model.basis import Basis
from ctxscope.model.enums import INSTRUCTION_KINDS
from ctxscope.model.segment import BlockType, Message, Segment
from ctxscope.tokens.framing import images
from ctxscope.tokens.framing.base import MessageSizer, Overheads, SegmentSize
from ctxscope.tokens.framing.images import ClaudeImageLimit
from ctxscope.tokens.tokenizers.base import TAGS, Edges


@dataclass(frozen=True, slots=True, kw_only=True)
class Framing:
    """Each overhead is in tokens."""

    user_turn: int
    reply_text: int
    unbilled_reply: int
    """A plain reply's output figure also covers this much of its overhead."""
    argument: int
    lone_call: int
    lone_result: int
    call_group: int
    grouped_call: int
    result_group: int
    image_limit: ClaudeImageLimit
    grouped_result: int = 22
    thinking: int = 15
    opening_call: int = 0
    """A call takes this much more if it is the first thing after the user's text."""
    error: int = 8
    empty_lone_result: int = 14
    empty_grouped_result: int = 6


CLAUDE_3 = Framing(
    user_turn=5, reply_text=1, unbilled_reply=2, argument=15,
    lone_call=33, lone_result=12, call_group=18, grouped_call=16, result_group=12,
    image_limit=images.BEFORE_OPUS_4_7,
)  # fmt: skip

OPUS_4_6 = replace(CLAUDE_3, opening_call=1)

CLAUDE_4_7_AT_LAUNCH = Framing(
    user_turn=9, reply_text=1, unbilled_reply=3, argument=19,
    lone_call=39, lone_result=12, call_group=19, grouped_call=20, result_group=13,
    image_limit=images.FROM_OPUS_4_7,
)  # fmt: skip

CLAUDE_4_7 = replace(
    CLAUDE_4_7_AT_LAUNCH, lone_call=23, lone_result=5, call_group=3, result_group=6
)

CLAUDE_4_8 = replace(CLAUDE_4_7, user_turn=3, unbilled_reply=1)


_EDGES = {BlockType.RESULT: ('">', "</"), BlockType.THINKING: (">\n", "\n</")}

_TEXT_EDGES = {"assistant": (": ", "\n<"), "user": (">", "\n<")}


_SIGNATURE_SLOPE = 0.281
_SIGNATURE_OFFSET = 63


@dataclass(frozen=True)
class ClaudeSizer(MessageSizer):
    framing: Framing

    def measure(self, message: Message) -> list[SegmentSize]:
        sizes = super().measure(message)
        if message.answers_text and sizes and message.segments[0].block_type is BlockType.CALL:
            sizes[0] = sizes[0].plus(self.framing.opening_call)
        return sizes

    def _special(self, segment: Segment) -> SegmentSize | None:
        match segment.block_type:
            case BlockType.IMAGE:
                tokens = images.claude_tokens(segment.extent, self.framing.image_limit)
                return SegmentSize(tokens, Basis.ESTIMATED)
            case BlockType.HIDDEN_THINKING:
                guess = round(sum(segment.extent) * _SIGNATURE_SLOPE - _SIGNATURE_OFFSET)
                return SegmentSize(max(guess, 0), Basis.ESTIMATED)
            case BlockType.CALL:
                texts = [text for pair in segment.arguments for text in pair]
                texts = texts or ([] if segment.text == "{}" else [segment.text])
                tokens = sum(map(self.tokenizer.count_embedded, texts))
                return SegmentSize(tokens + self._name(segment), self.tokenizer.basis)
        return None

    def _edges(self, segment: Segment, role: str) -> Edges:
        """An instruction file costs the same wherever in a request it stands."""
        if segment.kind in INSTRUCTION_KINDS:
            return TAGS
        return _EDGES.get(segment.block_type) or _TEXT_EDGES.get(role, TAGS)

    def _reply_overheads(self, segments: Sequence[Segment]) -> Overheads:
        framing = self.framing
        calls = [at for at, segment in enumerate(segments) if segment.block_type is BlockType.CALL]
        for at, segment in enumerate(segments):
            if segment.block_type is BlockType.TEXT:
                yield at, framing.reply_text
            elif segment.block_type is BlockType.THINKING:
                yield at, framing.thinking
            elif segment.block_type is BlockType.CALL:
                yield at, framing.argument * len(segment.arguments)
                yield at, framing.grouped_call if len(calls) > 1 else framing.lone_call
        if len(calls) > 1:
            yield calls[0], framing.call_group

    def _input_overheads(self, segments: Sequence[Segment]) -> Overheads:
        framing = self.framing
        results: dict[str, int] = {}
        texts = []
        texts_in_results = []
        for at, segment in enumerate(segments):
            if segment.call and segment.call.id:
                if results.setdefault(segment.call.id, at) != at and segment.text:
                    texts_in_results.append(at)
            elif segment.block_type is BlockType.TEXT and not segment.continues:
                texts.append(at)
        for at in results.values():
            yield at, self._result_overhead(segments, at, len(results) == 1)
        if len(results) > 1:
            yield min(results.values()), framing.result_group
        for at in texts + texts_in_results:
            yield at, 1
        if texts:
            yield texts[-1], framing.user_turn if results else framing.user_turn - 1

    def _result_overhead(self, segments: Sequence[Segment], at: int, alone: bool) -> int:
        framing = self.framing
        result = segments[at]
        has_more = at + 1 < len(segments) and segments[at + 1].continues
        is_empty = result.block_type is BlockType.RESULT and not result.text and not has_more
        if not alone:
            overhead = framing.grouped_result + self._name(result)
            return overhead + framing.empty_grouped_result if is_empty else overhead
        overhead = framing.lone_result
        if result.call and result.call.failed:
            overhead += framing.error
        return overhead + framing.empty_lone_result if is_empty else overhead

    def _hidden_thinking(self, reply: Message, counts: Sequence[SegmentSize]) -> int | None:
        """Take what the log shows of a reply from what the model was reported to write."""
        block_types = [segment.block_type for segment in reply.segments]
        pairs = zip(block_types, counts, strict=True)
        shown = sum(
            count.tokens
            for block_type, count in pairs
            if block_type is not BlockType.HIDDEN_THINKING
        )
        shown += 0 if BlockType.CALL in block_types else self.framing.unbilled_reply
        return output - shown if (output := reply.output_tokens) and output >= shown else None
