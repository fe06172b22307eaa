"""OpenAI's overheads, fitted to the usage in public Codex logs.

They also stand in for providers whose own are not known, whose counts are estimates anyway.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ctxscope.model.segment import Form, Message, Segment
from ctxscope.model.vocabulary import Basis
from ctxscope.tokens.meter import Count, Meter, Overheads

_MESSAGE, _MESSAGE_BEFORE_A_CALL, _REASONING, _END_OF_REPLY = 4, 7, 2, 2
_LONE_CALL, _FREE_FORM_CALL, _CALL_GROUP, _GROUPED_CALL, _RESULT = 11, 9, 20, 7, 7
_PATCH, _MOST_PATCHES = 32, 1536


@dataclass(frozen=True)
class OpenAIMeter(Meter):
    def _special(self, segment: Segment) -> Count | None:
        count = self.tokenizer.count_embedded
        match segment.form:
            case Form.IMAGE:
                patches = math.prod(math.ceil(side / _PATCH) for side in segment.extent)
                return Count(
                    min(patches, _MOST_PATCHES) if segment.extent else _MOST_PATCHES,
                    Basis.ESTIMATED,
                )
            case Form.HIDDEN_THINKING:
                return Count(0, Basis.ESTIMATED)
            case Form.SCHEMA:
                # The provider rewrites a schema before the model reads it.
                return Count(count(segment.text), Basis.ESTIMATED)
            case Form.CALL:
                return Count(count(segment.text) + self._name(segment), self.tokenizer.basis)
        return None

    def _reply_overheads(self, segments: Sequence[Segment]) -> Overheads:
        calls = [at for at, segment in enumerate(segments) if segment.form is Form.CALL]
        for at, segment in enumerate(segments):
            if segment.form is Form.TEXT:
                yield at, _MESSAGE_BEFORE_A_CALL if calls else _MESSAGE
        if len(calls) > 1:
            yield from ((at, _GROUPED_CALL) for at in calls)
            yield calls[0], _CALL_GROUP + _END_OF_REPLY
        elif calls:
            is_json = segments[calls[0]].text.startswith("{")
            yield calls[0], _LONE_CALL + _END_OF_REPLY if is_json else _FREE_FORM_CALL
        elif segments and segments[-1].form is Form.TEXT:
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

    def _hidden_thinking(self, reply: Message, counts: Sequence[Count]) -> int | None:
        return None if reply.reasoning_tokens is None else reply.reasoning_tokens + _REASONING
