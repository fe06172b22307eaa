"""This module makes a request body of a span's attributes, in the conventions that tools follow."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ctxscope.agents.request import responses, validation
from ctxscope.agents.request.validation import decoded
from ctxscope.wire import anthropic, chat_completions
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, to_display_json

_HIDDEN = "__REDACTED__"
_LONGEST_INDEX = 6


class SpanContent(NamedTuple):
    body: Json
    reply: Sequence[Json] = ()
    is_whole: bool = True
    """Nothing shows that a message is absent, cut or hidden."""


def read(attributes: Json) -> SpanContent:
    if "gen_ai.input.messages" in attributes:
        return _from_parts(attributes)
    # This holds the request whole, where the flat keys can be over the SDK's limit.
    if body := validation.body_in(as_object(decoded(attributes.get("input.value")))):
        is_usable = "model" in body and not validation.fault(body)
        if is_usable or not _rows(attributes, "llm.input_messages"):
            return SpanContent(body, responses.read(attributes.get("output.value"), "").items)
    return _from_flat_keys(attributes)


def _from_parts(attributes: Json) -> SpanContent:
    """Read OpenTelemetry's conventions for generative AI."""
    sent = decoded(attributes["gen_ai.input.messages"])
    given = attributes.get("gen_ai.system_instructions")
    system = as_objects(decoded(given)) or [{"type": "text", "content": as_text(given)}]
    listed = [*([{"role": "system", "parts": system}] if given else []), *as_objects(sent)]
    parts = [part for message in listed for part in as_objects(message.get("parts"))]
    texts = [part for part in parts if part.get("type") == "text"]
    has_content = not texts or any("content" in part for part in texts)
    tools = map(_tool, as_objects(decoded(attributes.get("gen_ai.tool.definitions"))))
    reply = as_objects(decoded(attributes.get("gen_ai.output.messages")))[:1]
    is_whole = isinstance(sent, list) and len(sent) == len(as_objects(sent))
    if not has_content or not as_objects(sent):
        return SpanContent(_body([], list(tools)), is_whole=is_whole)
    return SpanContent(_body(_as_chat(listed), list(tools)), _as_chat(reply), is_whole)


def _as_chat(messages: Sequence[Json]) -> list[Json]:
    """Pydantic AI also lists the parts that only an earlier request held, and marks them."""
    in_blocks = []
    for message in messages:
        parts = as_objects(message.get("parts"))
        blocks = [_block(part) for part in parts if part.get("visible") is not False]
        if blocks or not parts:
            role = as_text(message.get("role")) or "user"
            in_blocks.append({"role": role, "content": blocks or message.get("content")})
    return list(chat_completions.from_blocks(in_blocks))


def _block(part: Json) -> Json:
    match part.get("type"):
        case "text":
            return anthropic.text_block(as_text(part.get("content")))
        case "reasoning" | "thinking":
            return {"type": "thinking", "thinking": as_text(part.get("content"))}
        case "tool_call":
            arguments = part.get("arguments") or {}
            return {
                "type": "tool_use",
                "id": part.get("id"),
                "name": part.get("name"),
                "input": arguments,
            }
        case "tool_call_response":
            result = to_display_json(part.get("response", part.get("result", "")))
            return {"type": "tool_result", "tool_use_id": part.get("id"), "content": result}
        case "blob" | "uri" if part.get("modality") == "image":
            source = {"data": part.get("content"), "media_type": part.get("mime_type")}
            return {"type": "image", "source": {**source, "url": part.get("uri")}}
        case "binary" if as_text(media_type := part.get("media_type")).startswith("image/"):
            source = {"data": part.get("content"), "media_type": media_type}
            return {"type": "image", "source": source}
        case "blob" | "binary":  # Its base64 would be counted as text.
            return {"type": "blob"}
    return part


def _from_flat_keys(attributes: Json) -> SpanContent:
    """Read OpenInference's conventions, and OpenTelemetry's older ones."""
    rows = _rows(attributes, "llm.input_messages") or _rows(attributes, "gen_ai.prompt")
    replies = _rows(attributes, "llm.output_messages") or _rows(attributes, "gen_ai.completion")
    schemas = (
        decoded(row.get("tool.json_schema")) for row in _rows(attributes, "llm.tools").values()
    )
    older = _rows(attributes, "llm.request.functions").values()
    tools = [
        *as_objects(list(schemas)),
        *({**f, "parameters": decoded(f.get("parameters"))} for f in older),
    ]
    messages = list(map(_flat_message, rows.values()))
    shown = [message for message in messages if message["content"] != _HIDDEN]
    has_roles = all(row.get("role") or row.get("message.role") for row in rows.values())
    is_whole = list(rows) == list(range(len(shown))) and has_roles
    reply = list(map(_flat_message, replies.values()))[:1]
    return SpanContent(_body(shown, list(map(_tool, tools))), reply, is_whole or not shown)


def _rows(flat: Json, prefix: str) -> dict[int, Json]:
    """Gather the keys `prefix.N.rest` by their number."""
    rows: dict[int, Json] = {}
    for key, value in flat.items():
        number, _, rest = key.removeprefix(f"{prefix}.").partition(".")
        if key.startswith(prefix) and number.isdecimal() and len(number) <= _LONGEST_INDEX:
            rows.setdefault(int(number), {})[rest] = value
    return dict(sorted(rows.items()))


def _flat_message(row: Json) -> Json:
    fields = {key.removeprefix("message."): value for key, value in row.items()}
    texts = (as_text(c.get("message_content.text")) for c in _rows(fields, "contents").values())
    message: dict[str, Any] = {
        "role": as_text(fields.get("role")) or "user",
        "content": as_text(fields.get("content")) or "".join(texts),
    }
    if calls := list(_flat_calls(fields)):
        message["tool_calls"] = calls
    if answered := fields.get("tool_call_id"):
        message |= {"role": "tool", "tool_call_id": answered}
    return message


def _flat_calls(fields: Json) -> Iterator[Json]:
    for row in _rows(fields, "tool_calls").values():
        call = {key.rpartition(".")[2]: value for key, value in row.items()}
        function = {key: call.get(key) for key in ("name", "arguments")}
        yield {"id": call.get("id"), "type": "function", "function": function}


def _tool(tool: Json) -> Json:
    own = as_object(tool.get("function")) or tool
    fields = {**own, "parameters": own.get("parameters") or own.get("input_schema")}
    function = {
        key: fields[key] for key in ("name", "description", "parameters") if fields.get(key)
    }
    return {"type": "function", "function": function}


def _body(messages: Sequence[Json], tools: Sequence[Json]) -> Json:
    return {"messages": messages, "tools": tools} if tools else {"messages": messages}
