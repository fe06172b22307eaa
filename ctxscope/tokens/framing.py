"""What a message costs beyond its text: the provider's own tags around each block.

The constants were fitted to the usage in public logs; docs/accuracy.md has the method.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ctxscope.model.segment import Form, Message, Segment
from ctxscope.model.vocabulary import INSTRUCTION_KINDS, Basis, Kind
from ctxscope.tokens.base import TAGS, Edges, Tokenizer


@dataclass(frozen=True, slots=True, kw_only=True)
class Framing:
    """Overheads, in tokens."""

    user_turn: int
    reply_text: int
    unbilled_reply: int
    """The part of a plain reply's overhead that its output figure also covers."""
    argument: int
    lone_call: int
    lone_result: int
    call_group: int
    grouped_call: int
    result_group: int
    grouped_result: int = 22
    thinking: int = 15
    error: int = 8
    empty_lone_result: int = 14
    empty_grouped_result: int = 6


CLAUDE_3 = Framing(
    user_turn=5, reply_text=1, unbilled_reply=2, argument=15,
    lone_call=33, lone_result=12, call_group=18, grouped_call=16, result_group=12,
)  # fmt: skip
CLAUDE_4_7_AT_LAUNCH = Framing(
    user_turn=9, reply_text=1, unbilled_reply=3, argument=19,
    lone_call=39, lone_result=12, call_group=19, grouped_call=20, result_group=13,
)  # fmt: skip
CLAUDE_4_7 = replace(
    CLAUDE_4_7_AT_LAUNCH, lone_call=23, lone_result=5, call_group=3, result_group=6
)
CLAUDE_4_8 = replace(CLAUDE_4_7, user_turn=3, unbilled_reply=1)

_EDGES = {Form.RESULT: ('">', "</"), Form.THINKING: (">\n", "\n</")}
_TEXT_EDGES = {"assistant": (": ", "\n<"), "user": (">", "\n<")}

_PATCH, _LONGEST_EDGE, _MOST_PATCHES, _IMAGE_TAGS = 28, 1568, 1568, 4
_PDF_PAGE = 2200
_SIGNATURE_SLOPE, _SIGNATURE_OFFSET = 0.281, 63


class Count(NamedTuple):
    tokens: int
    basis: Basis


@dataclass(frozen=True, slots=True)
class Meter:
    """A vocabulary with the framing that goes with it."""

    tokenizer: Tokenizer
    framing: Framing

    def measure_head(self, head: Message) -> list[Count]:
        """The provider's preamble for having tools at all is no one tool's, and stays unseen."""
        return self._contents(head)

    def measure(self, message: Message) -> list[Count]:
        """Each segment's text, plus its share of the message's overhead."""
        counts = self._contents(message)
        is_reply = message.role == "assistant"
        overheads = self._reply_overheads if is_reply else self._input_overheads
        for position, extra in overheads(message.segments):
            counts[position] = Count(counts[position].tokens + extra, counts[position].basis)
        if is_reply and message.output_tokens:
            self._size_hidden_thinking(message, message.output_tokens, counts)
        return counts

    def _contents(self, message: Message) -> list[Count]:
        segments = message.segments
        counts = [self._content(segment, _edges(segment, message.role)) for segment in segments]
        for string in _split_strings(segments):
            # Pieces of one string need not add up to it; the client's own words take the slack.
            whole = self.tokenizer.count_embedded(
                "".join(segments[at].text for at in string),
                _edges(segments[string[0]], message.role),
            )
            slack = whole - sum(counts[at].tokens for at in string)
            for at in sorted(string, key=lambda at: _slack_order(segments[at], counts[at])):
                share = max(slack, -counts[at].tokens)
                counts[at], slack = (
                    Count(counts[at].tokens + share, counts[at].basis),
                    slack - share,
                )
        return counts

    def _content(self, segment: Segment, edges: Edges) -> Count:
        count = self.tokenizer.count_embedded
        match segment.form:
            case Form.IMAGE:
                return Count(image_tokens(*segment.extent), Basis.ESTIMATED)
            case Form.SIZED:
                return Count(segment.extent[0], Basis.ESTIMATED)
            case Form.PDF:
                return Count(segment.extent[0] * _PDF_PAGE, Basis.ESTIMATED)
            case Form.HIDDEN_THINKING:
                guess = round(segment.extent[0] * _SIGNATURE_SLOPE - _SIGNATURE_OFFSET)
                return Count(max(guess, 0), Basis.ESTIMATED)
            case Form.CALL:
                tokens = sum(count(key) + count(value) for key, value in segment.arguments)
                return Count(tokens + self._name(segment), self.tokenizer.basis)
        return Count(count(segment.text, edges), self.tokenizer.basis)

    def _name(self, segment: Segment) -> int:
        return self.tokenizer.count_embedded(segment.call.tool) if segment.call else 0

    def _reply_overheads(self, segments: Sequence[Segment]) -> Iterator[tuple[int, int]]:
        framing = self.framing
        calls = [at for at, segment in enumerate(segments) if segment.form is Form.CALL]
        for at, segment in enumerate(segments):
            if segment.form is Form.TEXT:
                yield at, framing.reply_text
            elif segment.form is Form.THINKING:
                yield at, framing.thinking
            elif segment.form is Form.CALL:
                yield at, framing.argument * len(segment.arguments)
                yield at, framing.grouped_call if len(calls) > 1 else framing.lone_call
        if len(calls) > 1:
            yield calls[0], framing.call_group

    def _input_overheads(self, segments: Sequence[Segment]) -> Iterator[tuple[int, int]]:
        framing = self.framing
        results: dict[str, int] = {}
        texts, texts_in_results = [], []
        for at, segment in enumerate(segments):
            if segment.call and segment.call.id:
                if results.setdefault(segment.call.id, at) != at and segment.text:
                    texts_in_results.append(at)
            elif segment.form is Form.TEXT and not segment.continues:
                texts.append(at)
        for at in results.values():
            yield at, self._result_overhead(segments, at, len(results) == 1)
        if len(results) > 1:
            yield min(results.values()), framing.result_group
        for at in texts + texts_in_results:
            yield at, 1
        if texts:
            yield texts[-1], framing.user_turn - (not results)

    def _result_overhead(self, segments: Sequence[Segment], at: int, alone: bool) -> int:
        framing, result = self.framing, segments[at]
        has_more = at + 1 < len(segments) and segments[at + 1].continues
        is_empty = result.form is Form.RESULT and not result.text and not has_more
        if not alone:
            return (
                framing.grouped_result
                + self._name(result)
                + is_empty * framing.empty_grouped_result
            )
        failed = bool(result.call and result.call.failed)
        return framing.lone_result + failed * framing.error + is_empty * framing.empty_lone_result

    def _size_hidden_thinking(self, reply: Message, output: int, counts: list[Count]) -> None:
        """What the model wrote, less what the log shows of it."""
        forms = [segment.form for segment in reply.segments]
        hidden = [at for at, form in enumerate(forms) if form is Form.HIDDEN_THINKING]
        shown = sum(count.tokens for at, count in enumerate(counts) if at not in hidden)
        rest = output - shown - (0 if Form.CALL in forms else self.framing.unbilled_reply)
        if not hidden or rest < 0:
            return
        basis = Basis.REPORTED if self.tokenizer.basis is Basis.COUNTED else Basis.ESTIMATED
        weights = [reply.segments[at].extent[0] + 1 for at in hidden]
        for position, at in enumerate(hidden):
            share = rest * weights[position] // sum(weights[position:])
            counts[at], rest = (
                Count(share, basis if len(hidden) == 1 else Basis.ESTIMATED),
                rest - share,
            )


def image_tokens(width: int = _LONGEST_EDGE, height: int = _LONGEST_EDGE) -> int:
    """One token a patch, after the provider has shrunk the image. With no size, the most."""
    longest = max(width, height)
    for edge in range(min(longest, _LONGEST_EDGE), 0, -1):
        across, down = (
            math.ceil(max(round(side * edge / longest), 1) / _PATCH) for side in (width, height)
        )
        if across * down <= _MOST_PATCHES:
            return across * down + _IMAGE_TAGS
    return _IMAGE_TAGS


def _edges(segment: Segment, role: str) -> Edges:
    """An instruction file costs the same wherever in a request it stands."""
    if segment.kind in INSTRUCTION_KINDS:
        return TAGS
    return _EDGES.get(segment.form) or _TEXT_EDGES.get(role, TAGS)


def _split_strings(segments: Sequence[Segment]) -> Iterator[range]:
    """The positions of each string that is split over several segments."""
    start = 0
    for end in range(1, len(segments) + 1):
        if end == len(segments) or not segments[end].continues:
            if end - start > 1:
                yield range(start, end)
            start = end


def _slack_order(segment: Segment, count: Count) -> tuple[bool, bool, int]:
    return segment.path is not None, segment.kind is not Kind.REMINDERS, -count.tokens
