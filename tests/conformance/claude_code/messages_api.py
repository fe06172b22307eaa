"""The Messages API, answering from a scenario's script."""

import json
import threading

from tests.conformance.rig import anthropic_replies
from tests.conformance.rig.mock import Response
from tests.conformance.rig.scenario import Json

_SUMMARY = "<analysis>MOCK-ANALYSIS</analysis>\n<summary>MOCK-SUMMARY</summary>"
_HOLD_SECONDS = 60


class MessagesApi:
    """Serves the replies of `run`, using them up."""

    def __init__(self) -> None:
        self.run: Json = {}
        self.conversation: list[int] = []
        """The numbers of the requests that were not side calls."""
        self._progress = threading.Condition()

    def __call__(self, number: int, path: str, raw: bytes) -> Response:
        # Usage is invented, so recordings test text and never counts.
        size = len(raw) // 4
        if "/count_tokens" in path:
            return Response(json.dumps({"input_tokens": size}))
        if "/v1/messages" not in path:
            return anthropic_replies.error(404, "not mocked")
        body = json.loads(raw)
        reply = self._take_reply(number, body)
        if "error" in reply:
            return anthropic_replies.error(**reply["error"])
        message = anthropic_replies.message(number, body["model"], size, reply)
        if body.get("stream"):
            return Response.events(anthropic_replies.events(message))
        return Response(json.dumps(message))

    def _take_reply(self, number: int, body: Json) -> Json:
        with self._progress:
            if not _is_side_call(body):
                self.conversation.append(number)
            scripted = self._choose(body)
            reply = {"text": scripted} if isinstance(scripted, str) else scripted
            self._progress.notify_all()
            if reply.get("held"):
                self._progress.wait_for(lambda: not self.run["replies"], _HOLD_SECONDS)
            return reply

    def _choose(self, body: Json) -> Json | str:
        fields = {"first": json.dumps(body["messages"][0]), "last": _newest_input(body)}
        for route in self.run.get("routes", []):
            replies: list[Json | str] = route["replies"]
            if replies and all(route.get(name, "") in text for name, text in fields.items()):
                return replies.pop(0)
        if _is_compaction(body):
            return _SUMMARY
        if _is_errand(body):
            return '{"title": "Mock title"}'
        replies = self.run.get("replies", [])
        return replies.pop(0) if replies else "Done."


def _newest_input(body: Json) -> str:
    """Everything after the last reply, as JSON text."""
    replies = [i for i, message in enumerate(body["messages"]) if message["role"] == "assistant"]
    return json.dumps(body["messages"][replies[-1] + 1 if replies else 0 :])


def _is_compaction(body: Json) -> bool:
    asked = _newest_input(body)
    return "<summary>" in asked and ("<analysis>" in asked or "TEXT ONLY" in asked)


def _is_errand(body: Json) -> bool:
    """A request for a title or a suggested prompt."""
    return not body.get("tools") or "SUGGESTION MODE" in _newest_input(body)


def _is_side_call(body: Json) -> bool:
    """A request that the client does not log."""
    return _is_compaction(body) or _is_errand(body) or "side question" in _newest_input(body)
