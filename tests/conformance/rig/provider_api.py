"""A scripted provider for clients that speak both Chat Completions and Anthropic's Messages."""

import json
import threading
from collections.abc import Callable

from tests.conformance.rig import anthropic_replies
from tests.conformance.rig.mock import Response
from tests.conformance.rig.scenario import Json


class ProviderApi:
    """Serves `replies` in order.

    A reply is a text, or has `text`, `thinking`, `tools` and a `usage` in Anthropic's words.
    `side_reply` answers a request that is no turn, such as one for a title, and else gives None.
    """

    def __init__(self, side_reply: Callable[[Json], str | Json | None]) -> None:
        self.replies: list[str | Json] = []
        self.conversation: list[int] = []
        self._side_reply = side_reply
        self._lock = threading.Lock()

    def __call__(self, number: int, path: str, raw: bytes) -> Response:
        is_chat = "/chat/completions" in path
        if not is_chat and not path.partition("?")[0].endswith("/messages"):
            return anthropic_replies.error(404, "not mocked")
        body = json.loads(raw)
        with self._lock:
            if (scripted := self._side_reply(body)) is None:
                self.conversation.append(number)
                scripted = self.replies.pop(0) if self.replies else "Done."
        reply = {"text": scripted} if isinstance(scripted, str) else scripted
        if "error" in reply:
            return anthropic_replies.error(**reply["error"])
        message = anthropic_replies.message(number, body["model"], len(raw) // 4, reply)
        if is_chat:
            return completion(message, is_streamed=bool(body.get("stream")))
        if body.get("stream"):
            return Response.events(anthropic_replies.events(message))
        return Response(json.dumps(message))


def completion(message: Json, *, is_streamed: bool) -> Response:
    """Say what an Anthropic message says, as Chat Completions."""
    said: Json = {"role": "assistant", "content": None}
    for block in message["content"]:
        if block["type"] == "tool_use":
            function = {"name": block["name"], "arguments": json.dumps(block["input"])}
            calls = said.setdefault("tool_calls", [])
            call = {"id": block["id"], "type": "function", "function": function}
            calls.append({"index": len(calls), **call})
        else:
            key = "content" if block["type"] == "text" else "reasoning_content"
            said[key] = block[block["type"]]
    usage = message["usage"]
    cached = usage["cache_read_input_tokens"]
    size = usage["input_tokens"] + usage["cache_creation_input_tokens"] + cached
    totals = {
        "prompt_tokens": size,
        "completion_tokens": usage["output_tokens"],
        "total_tokens": size + usage["output_tokens"],
        "prompt_tokens_details": {"cached_tokens": cached},
    }
    head = {"id": message["id"], "created": 0, "model": message["model"]}
    ending = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in said else "stop"}
    if not is_streamed:
        whole = {"object": "chat.completion", "choices": [{**ending, "message": said}]}
        return Response(json.dumps({**head, **whole, "usage": totals}))
    chunks = (
        {"choices": [{"index": 0, "delta": said, "finish_reason": None}]},
        {"choices": [{**ending, "delta": {}}]},
        {"choices": [], "usage": totals},
    )
    frames = (json.dumps({**head, "object": "chat.completion.chunk", **each}) for each in chunks)
    events = "".join(f"data: {frame}\n\n" for frame in (*frames, "[DONE]"))
    return Response(events, media="text/event-stream")
