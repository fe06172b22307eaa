"""A scripted mock of OpenAI's Responses API."""

import itertools
import json

from tests.conformance.rig.mock import Response
from tests.conformance.rig.scenario import Json, file_bytes


class ResponsesApi:
    def __init__(self) -> None:
        self.replies: list[Json] = []
        self.conversation: list[int] = []
        self._ids = itertools.count(1)

    def __call__(self, number: int, path: str, raw: bytes) -> Response:
        if not path.partition("?")[0].endswith("/responses"):
            return Response('{"error": {"message": "not mocked"}}', 404)
        body = json.loads(raw)
        if (
            json.loads(body["client_metadata"]["x-codex-turn-metadata"])["request_kind"]
            != "compaction"
        ):
            self.conversation.append(number)
        if body["input"][-1]["type"] == "compaction_trigger":
            reply = {
                "items": [{"raw": {"type": "compaction", "encrypted_content": "OPAQUE" * 200}}]
            }
        else:
            reply = self.replies.pop(0) if self.replies else {}
        return Response.events(self._events(reply, len(raw) // 4))

    def _events(self, reply: Json, size: int) -> list[Json]:
        response = {"id": f"resp_{next(self._ids)}"}
        created = {"type": "response.created", "response": response}
        if "error" in reply:
            error = {"code": reply["error"], "message": "scripted failure"}
            return [created, {"type": "response.failed", "response": {**response, "error": error}}]
        items = [self._item(spec) for spec in reply.get("items", [{"text": "ok"}])]
        counts = {"input": size, "cached": 0, "output": 20, "reasoning": 0} | reply.get("usage", {})
        usage = {
            "input_tokens": counts["input"],
            "input_tokens_details": {"cached_tokens": counts["cached"]},
            "output_tokens": counts["output"],
            "output_tokens_details": {"reasoning_tokens": counts["reasoning"]},
            "total_tokens": counts["input"] + counts["output"],
        }
        return [
            created,
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]

    def _item(self, spec: Json) -> Json:
        n = next(self._ids)
        if "raw" in spec:
            return dict(spec["raw"])
        if "text" in spec:
            content = [{"type": "output_text", "text": file_bytes(spec["text"]).decode()}]
            return {"type": "message", "id": f"msg_{n}", "role": "assistant", "content": content}
        if "reasoning" in spec:
            summary = [{"type": "summary_text", "text": spec["reasoning"]}]
            sealed = file_bytes(spec.get("encrypted", "OPAQUE" * 20)).decode()
            return {
                "type": "reasoning",
                "id": f"rs_{n}",
                "summary": summary,
                "encrypted_content": sealed,
            }
        call = {"call_id": f"call_{n}", **{key: spec[key] for key in spec.keys() & {"namespace"}}}
        if "custom" in spec:
            return {
                "type": "custom_tool_call",
                "id": f"ctc_{n}",
                "name": spec["custom"],
                "input": spec["input"],
                **call,
            }
        return {
            "type": "function_call",
            "id": f"fc_{n}",
            "name": spec["call"],
            "arguments": json.dumps(spec["args"]),
            **call,
        }
