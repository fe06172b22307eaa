"""This module reads OpenAI's Chat Completions format, which most open models' servers take."""

from collections.abc import Iterable, Iterator, Sequence

from ctxscope.model.segment import Message
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import (
    Json,
    as_object,
    as_objects,
    as_text,
    parse,
    to_display_json,
    too_deep,
)

_OWN_KEYS = {"functions", "max_completion_tokens", "response_format", "reasoning_effort"}
_OWN_MESSAGE_KEYS = {"tool_calls", "tool_call_id", "function_call", "reasoning_content", "name"}
_OWN_ROLES = ("developer", "tool", "function")
_OWN_BLOCKS = ("image_url", "input_audio", "file", "refusal")
_FOREIGN_KEYS = {"system", "anthropic_version"}
_FOREIGN_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document")
_RESULT_ROLES = ("tool", "function")


def recognises(request: Json) -> bool | None:
    """Say whether a body is in this format and not Anthropic's. Return None if it fits both."""
    listed = as_objects(request.get("messages"))
    tools = as_objects(request.get("tools"))
    if any("function" in tool for tool in tools) or any(map(_is_own, listed)):
        return True
    if _FOREIGN_KEYS & request.keys() or any("input_schema" in tool for tool in tools):
        return False
    kinds = [
        block.get("type") for message in listed for block in as_objects(message.get("content"))
    ]
    if any(kind in _FOREIGN_BLOCKS for kind in kinds):
        return False
    opens_with_system = bool(listed) and listed[0].get("role") == "system"
    if opens_with_system or _OWN_KEYS & request.keys() or any(k in _OWN_BLOCKS for k in kinds):
        return True
    return None


def head(request: Json) -> Message:
    """Return the tools, and the schema that a reply must follow.

    System prompts are messages here.
    """
    schemas = [_definition(tool) for tool in tools(request)]
    if schema := as_object(as_object(request.get("response_format")).get("json_schema")):
        schemas.append({**schema, "name": schema.get("name") or "response_format"})
    return anthropic.head({"tools": schemas})


def tools(request: Json) -> list[Json]:
    """Return the request's tools, with those in the older `functions` list."""
    older = as_objects(request.get("functions"))
    return as_objects(request.get("tools")) + [{"type": "function", "function": f} for f in older]


def calls(message: Json) -> list[Json]:
    """Return a reply's tool calls, each with its arguments decoded where they are a JSON object."""
    listed = as_objects(message.get("tool_calls"))
    if older := as_object(message.get("function_call")):
        listed.append({"id": older.get("name"), "function": older})
    return [
        {
            "id": as_text(call.get("id")),
            "name": as_text(_definition(call).get("name")),
            "input": arguments(_definition(call).get("arguments", _definition(call).get("input"))),
        }
        for call in listed
    ]


def arguments(written: object) -> Json:
    """Return a call's input as an object, although what the model wrote need not be one."""
    try:
        value = parse(written.encode("utf-8", "replace")) if isinstance(written, str) else written
    except ValueError:
        value = None
    if isinstance(value, dict) and not too_deep(value):
        return value
    return {"input": written} if written else {}


def reasoning(message: Json) -> str:
    return as_text(message.get("reasoning_content")) or as_text(message.get("reasoning"))


def in_blocks(listed: Sequence[Json]) -> Iterator[Json]:
    """Yield each message with its content as Anthropic's blocks, which can say all that it says."""
    for message in listed:
        role = message.get("role")
        blocks = [_block(block) for block in anthropic.blocks(message.get("content") or None)]
        if role in _RESULT_ROLES:
            answers = message.get("tool_call_id") or message.get("name")
            blocks = [{"type": "tool_result", "tool_use_id": answers, "content": blocks}]
        if thought := reasoning(message):
            blocks.insert(0, {"type": "thinking", "thinking": thought})
        if refusal := as_text(message.get("refusal")):
            blocks.append(anthropic.text_block(refusal))
        blocks += ({"type": "tool_use", **call} for call in calls(message))
        yield {"role": role, "content": blocks}


def from_blocks(listed: Iterable[Json]) -> Iterator[Json]:
    """Do the reverse of `in_blocks`. Each result becomes a message of its own."""
    for message in listed:
        blocks = anthropic.blocks(message.get("content"))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for result in results:
            content = _content(anthropic.blocks(result.get("content")))
            yield {"role": "tool", "tool_call_id": result.get("tool_use_id"), "content": content}
        if len(results) < len(blocks) or not blocks:
            yield _message(as_text(message.get("role")), blocks)


def _message(role: str, blocks: Sequence[Json]) -> Json:
    def of_type(type_: str) -> list[Json]:
        return [block for block in blocks if block.get("type") == type_]

    shown = [b for b in blocks if b.get("type") not in ("tool_result", "tool_use", "thinking")]
    message: Json = {"role": role, "content": _content(shown)}
    if thought := "".join(as_text(block.get("thinking")) for block in of_type("thinking")):
        message["reasoning_content"] = thought
    if uses := of_type("tool_use"):
        message["content"] = message["content"] or None
        message["tool_calls"] = [
            {
                "id": use.get("id"),
                "type": "function",
                "function": {
                    "name": use.get("name"),
                    "arguments": to_display_json(use.get("input", {})),
                },
            }
            for use in uses
        ]
    return message


def _content(blocks: Sequence[Json]) -> str | list[Json]:
    if not blocks[1:] and all(block.get("type") == "text" for block in blocks):
        return "".join(as_text(block.get("text")) for block in blocks)
    return [_image_url(block) if block.get("type") == "image" else block for block in blocks]


def _image_url(block: Json) -> Json:
    source = as_object(block.get("source"))
    inline = f"data:{as_text(source.get('media_type'))};base64,{as_text(source.get('data'))}"
    return {"type": "image_url", "image_url": {"url": source.get("url") or inline}}


def _is_own(message: Json) -> bool:
    return message.get("role") in _OWN_ROLES or not _OWN_MESSAGE_KEYS.isdisjoint(message)


def _definition(wrapped: Json) -> Json:
    return as_object(wrapped.get("function") or wrapped.get("custom")) or wrapped


def _block(block: Json) -> Json:
    match block.get("type"):
        case "image_url":
            image = block.get("image_url")
            return _attached("image", as_object(image).get("url", image))
        case "file":
            return _attached("document", as_object(block.get("file")).get("file_data"))
        case "refusal":
            return anthropic.text_block(as_text(block.get("refusal")))
        case "input_audio":  # Its base64 would be counted as text.
            return {"type": "input_audio"}
    return block


def _attached(kind: str, url: object) -> Json:
    data = as_text(url).rpartition(";base64,")[2]
    return {"type": kind, "source": {"type": "base64", "data": data}}
