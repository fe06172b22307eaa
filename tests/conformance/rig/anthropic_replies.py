"""A scripted reply, as Anthropic's Messages API would give it."""

import json
from collections.abc import Iterator

from tests.conformance.rig.mock import Response
from tests.conformance.rig.scenario import Json


def error(status: int, message: str) -> Response:
    error = {"type": "invalid_request_error", "message": message}
    return Response(json.dumps({"type": "error", "error": error}), status)


def message(number: int, model: str, size: int, reply: Json) -> Json:
    content: list[Json] = []
    if "thinking" in reply:
        content.append({"type": "thinking", "thinking": reply["thinking"], "signature": "bW9jaw=="})
    if "text" in reply:
        content.append({"type": "text", "text": reply["text"]})
    for i, (name, arguments) in enumerate(reply.get("tools", [])):
        call_id = f"toolu_{number:03d}_{i}"
        content.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
    return {
        "id": f"msg_{number:03d}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if reply.get("tools") else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": size,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "output_tokens": 10,
            **reply.get("usage", {}),
        },
    }


def events(message: Json) -> Iterator[Json]:
    """The server-sent events that deliver a message."""
    usage = message["usage"]
    opening = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    for index, block in enumerate(message["content"]):
        start, deltas = _split(block)
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "usage": usage, "delta": ending}
    yield {"type": "message_stop"}


def _split(block: Json) -> tuple[Json, list[Json]]:
    """An empty block, and the deltas that fill it."""
    if block["type"] == "tool_use":
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        return block | {"input": {}}, [delta]
    keys = [key for key in block if key != "type"]
    return block | dict.fromkeys(keys, ""), [{"type": f"{k}_delta", k: block[k]} for k in keys]
