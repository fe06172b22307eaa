"""A scripted stand-in for the GenerateContent API."""

import json

from tests.conformance.rig.mock import Response
from tests.conformance.rig.scenario import Json

_SUMMARY = "<state_snapshot>MARK<summary></state_snapshot>"


class GenerateApi:
    """The conversation is streamed. Side calls, such as a compression, are not."""

    def __init__(self) -> None:
        self.replies: list[str | Json] = []
        self.conversation: list[int] = []

    def __call__(self, number: int, path: str, body: bytes) -> Response:
        size = len(body) // 4
        if ":countTokens" in path:
            return Response(json.dumps({"totalTokens": size}))
        if ":streamGenerateContent" not in path:
            return Response(_generation({"text": _SUMMARY}, size))
        self.conversation.append(number)
        reply = self.replies.pop(0) if self.replies else "Done."
        event = _generation({"text": reply} if isinstance(reply, str) else reply, size)
        return Response(f"data: {event}\n\n", media="text/event-stream")


def _generation(reply: Json, size: int) -> str:
    parts: list[Json] = []
    if "thinking" in reply:
        parts.append({"text": reply["thinking"], "thought": True})
    if "text" in reply:
        parts.append({"text": reply["text"]})
    for name, arguments, *given_id in reply.get("tools", []):
        call = {"name": name, "args": arguments} | ({"id": given_id[0]} if given_id else {})
        parts.append({"functionCall": call, "thoughtSignature": "U0lH"})
    usage = {"promptTokenCount": size, "candidatesTokenCount": 20} | reply.get("usage", {})
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return json.dumps({"candidates": [candidate], "usageMetadata": usage})
