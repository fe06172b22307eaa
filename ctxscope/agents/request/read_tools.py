"""This module labels the calls of the tools that a user names as reading files."""

from collections.abc import Iterable, Sequence

from ctxscope.model.enums import Action
from ctxscope.model.segment import BlockType, Message, Segment
from ctxscope.model.text import one_line
from ctxscope.wire import chat_completions
from ctxscope.wire.json_values import as_text
from ctxscope.wire.segments import tool_result

_LONGEST_PATH = 4096


def with_reads(messages: Iterable[Message], named: Sequence[str]) -> tuple[Message, ...]:
    """Each of `named` is `TOOL`, or `TOOL:ARGUMENT` with the argument that holds the path."""
    keys = {tool: key for tool, _, key in (name.partition(":") for name in named)}
    paths: dict[str, str] = {}

    def label(segment: Segment) -> Segment:
        if not (call := segment.call) or call.tool not in keys:
            return segment
        if segment.block_type is BlockType.CALL:
            paths[call.id] = _path(segment.text, keys[call.tool])
        if not (path := paths.get(call.id)):
            return segment
        call = call._replace(action=Action.READ, path=path, subject=path)
        if segment.block_type is BlockType.CALL:
            return segment._replace(call=call)
        read = tool_result(call)
        return segment._replace(call=call, kind=read.kind, label=read.label, path=read.path)

    return tuple(m._replace(segments=tuple(map(label, m.segments))) for m in messages)


def _path(written: str, key: str) -> str:
    arguments = {name: as_text(v) for name, v in chat_completions.arguments(written).items()}
    likely = (value for name, value in arguments.items() if "path" in name or "file" in name)
    candidates = [arguments.get(key, "")] if key else [*likely, *arguments.values()]
    return one_line(next(filter(None, candidates), ""), _LONGEST_PATH)
