"""This module holds a message as it is sent, and writes a request in its provider's format."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ctxscope.agents.pi.models import Format, Model
from ctxscope.wire import anthropic, chat_completions
from ctxscope.wire.json_values import Json, as_object, as_text, compact_json

_TEXT_TYPES = {"assistant": "output_text"}


class Source(Enum):
    """A source says who or what wrote a message."""

    SYSTEM = auto()
    UPDATE = auto()
    """The client tells the model that the system prompt or the tools have changed."""
    USER = auto()
    MODEL = auto()
    TOOL = auto()
    SHELL = auto()
    """The user ran a command with `!`."""
    EXTENSION = auto()
    COMPACTION = auto()
    BRANCH = auto()


_ROLES = {Source.SYSTEM: "system", Source.UPDATE: "system", Source.MODEL: "assistant"}


class SentMessage(NamedTuple):
    key: str
    source: Source
    blocks: list[Json]
    """These are Anthropic's, whatever the provider. A block may have more in `item`."""
    name: str = ""
    """This is a shell's command, or the type of an extension's message."""
    sections: Sequence[tuple[str, str]] = ()
    """These named pieces spell a system message's text. What joins them has no name."""
    usage: Mapping[str, object] = {}
    edited: frozenset[str] = frozenset()
    """An extension has replaced the results of these calls."""

    @property
    def role(self) -> str:
        return _ROLES.get(self.source, "user")


def body(model: Model, tools: Sequence[Json], messages: Sequence[SentMessage]) -> Json:
    listed: list[Json] = [{"role": m.role, "content": m.blocks} for m in messages]
    request: Json = {"model": model.name.id}
    if model.format is Format.RESPONSES:
        request["input"] = [item for message in listed for item in _items(message)]
        declared = list(map(_function, tools))
        if declared and model.takes_tool_changes and _opens_with_a_prompt(messages):
            request["input"].insert(0, _additional_tools(declared))
            declared = []
    elif model.format is Format.CHAT:
        request["messages"] = list(chat_completions.from_blocks(listed))
        declared = [{"type": "function", "function": _definition(tool)} for tool in tools]
    else:
        if _opens_with_a_prompt(messages):
            request["system"] = listed.pop(0)["content"]
        request["messages"] = listed
        declared = list(tools)
    return request | ({"tools": declared} if declared else {})


def _opens_with_a_prompt(messages: Sequence[SentMessage]) -> bool:
    return bool(messages) and messages[0].source is Source.SYSTEM


def _definition(tool: Json) -> Json:
    return {"parameters" if key == "input_schema" else key: value for key, value in tool.items()}


def _function(tool: Json) -> Json:
    return {"type": "function", **_definition(tool)}


def _additional_tools(tools: list[Json]) -> Json:
    return {"type": "additional_tools", "role": "developer", "tools": tools}


def _items(message: Json) -> Iterator[Json]:
    """Write a message as the items of OpenAI's Responses."""
    role = "developer" if message["role"] == "system" else message["role"]
    blocks = message["content"]
    if added := [b["tool"]["definition"] for b in blocks if b["type"] == "tool_addition"]:
        yield _additional_tools(list(map(_function, added)))
    said = [_content(block, role) for block in blocks if block["type"] in ("text", "image")]
    if said and role != "assistant":
        yield {"role": role, "content": said}
    for block in blocks:
        match block["type"]:
            case "text" if role == "assistant":
                yield {"role": role, "content": [_content(block, role)]}
            case "thinking":
                yield block["item"]
            case "tool_use":
                call = {"name": block["name"], "arguments": compact_json(block["input"])}
                yield {"type": "function_call", "call_id": block["id"], **call}
            case "tool_result":
                output = [_content(inner, role) for inner in anthropic.blocks(block["content"])]
                call_id = block["tool_use_id"]
                yield {"type": "function_call_output", "call_id": call_id, "output": output}


def _content(block: Json, role: str) -> Json:
    if block["type"] != "image":
        return {"type": _TEXT_TYPES.get(role, "input_text"), "text": as_text(block.get("text"))}
    source = as_object(block["source"])
    url = f"data:{source['media_type']};base64,{source['data']}"
    return {"type": "input_image", "detail": "auto", "image_url": url}
