"""This module turns a document into the `messages` and `tools` that a chat template takes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ctxscope.model.segment import BlockType, Segment
from ctxscope.wire import anthropic, chat_completions
from ctxscope.wire.json_values import Json, as_text

_TEXTLESS = (BlockType.IMAGE, BlockType.PDF, BlockType.HIDDEN_THINKING)
_SCHEMA_KEYS = ("parameters", "input_schema", "parametersJsonSchema")
BREAK = "\n\n"


class Chat(NamedTuple):
    messages: list[Json]
    tools: list[Json]
    textless: int = 0
    """No template can write this many of the images, files and encrypted blocks."""


def from_body(request: Json) -> Chat:
    """Read a Chat Completions body as a server does: join texts, and decode arguments."""
    messages = []
    textless = 0
    for given in request["messages"]:
        blocks = anthropic.blocks(given.get("content"))
        texts = [block["text"] for block in blocks if block.get("type") == "text"]
        textless += len(blocks) - len(texts)
        calls = [_call(c["id"], c["name"], c["input"]) for c in chat_completions.calls(given)]
        kept = {key: given[key] for key in ("name", "tool_call_id") if given.get(key)}
        thought = chat_completions.reasoning(given)
        messages.append(_message(given["role"], "\n".join(texts), thought, calls) | kept)
    return Chat(messages, chat_completions.tools(request), textless)


def from_segments(segments: Sequence[tuple[str, Segment]]) -> Chat:
    """Make a chat of segments and their roles. Neighbours of one role make one message."""
    left_out = (*_TEXTLESS, BlockType.SIZED, BlockType.SCHEMA)
    texts = [(role, segment) for role, segment in segments if segment.block_type not in left_out]
    messages = [
        _from_run(role, [segment for _, segment in run])
        for (role, _), run in groupby(texts, key=lambda pair: _speaker(*pair))
    ]
    tools = [_tool(segment) for _, segment in segments if segment.block_type is BlockType.SCHEMA]
    return Chat(messages, tools, sum(segment.block_type in _TEXTLESS for _, segment in segments))


def _speaker(role: str, segment: Segment) -> tuple[str, str]:
    if role != "assistant" and segment.call and segment.call.id:
        return "tool", segment.call.id
    # Many templates pass over a developer message.
    return "system" if role == "developer" else role, ""


def _from_run(role: str, run: Sequence[Segment]) -> Json:
    thought = _joined(s for s in run if s.block_type is BlockType.THINKING)
    content = _joined(s for s in run if s.block_type not in (BlockType.THINKING, BlockType.CALL))
    message = _message(role, content, thought, list(_calls(run)))
    if role == "tool" and (call := run[0].call):
        message |= {"tool_call_id": call.id, "name": call.tool}
    return message


def _joined(segments: Iterable[Segment]) -> str:
    return "".join(
        segment.text if segment.continues or not at else BREAK + segment.text
        for at, segment in enumerate(segments)
    )


def _calls(run: Sequence[Segment]) -> Iterator[Json]:
    for segment in run:
        if segment.block_type is BlockType.CALL and segment.call:
            arguments = chat_completions.arguments(segment.text)
            yield _call(segment.call.id, segment.call.tool, arguments)


def _message(role: str, content: str, thought: str, calls: list[Json]) -> Json:
    extras = {"reasoning_content": thought, "thinking": thought, "tool_calls": calls}
    return {"role": role, "content": content} | {key: v for key, v in extras.items() if v}


def _call(id_: str, name: str, arguments: Json) -> Json:
    return {"id": id_, "type": "function", "function": {"name": name, "arguments": arguments}}


def _tool(segment: Segment) -> Json:
    schema = chat_completions.arguments(segment.text)
    empty = {"type": "object", "properties": {}}
    function = {
        "name": as_text(schema.get("name")) or segment.label,
        "description": as_text(schema.get("description")),
        "parameters": next((schema[key] for key in _SCHEMA_KEYS if key in schema), empty),
    }
    return {"type": "function", "function": function}
