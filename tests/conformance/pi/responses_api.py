"""The shared mock, which here also speaks OpenAI's Responses API."""

import json
from collections.abc import Iterator

from tests.conformance.rig.mock import Response
from tests.conformance.rig.provider_api import ProviderApi
from tests.conformance.rig.scenario import Json

REASONING_TOKENS = 7


class WithResponses(ProviderApi):
    def __call__(self, number: int, path: str, raw: bytes) -> Response:
        if not path.endswith("/responses"):
            return super().__call__(number, path, raw)
        body = json.loads(raw)
        inline = [item for item in body["input"] if item.get("type") == "additional_tools"]
        whole = body | {"stream": False, "tools": body.get("tools") or inline}
        answer = super().__call__(number, "/messages", json.dumps(whole).encode())
        return Response.events(_events(json.loads(answer.text)))


def _events(message: Json) -> Iterator[Json]:
    yield {"type": "response.created", "response": {"id": message["id"]}}
    for index, block in enumerate(message["content"]):
        item = _item(block, f"{message['id']}_{index}")
        for stage in ("added", "done"):
            yield {"type": f"response.output_item.{stage}", "output_index": index, "item": item}
    usage = {
        "input_tokens": message["usage"]["input_tokens"],
        "output_tokens": message["usage"]["output_tokens"],
        "output_tokens_details": {"reasoning_tokens": REASONING_TOKENS},
    }
    response = {"id": message["id"], "status": "completed", "usage": usage}
    yield {"type": "response.completed", "response": response}


def _item(block: Json, id_: str) -> Json:
    if block["type"] == "thinking":
        summary = [{"type": "summary_text", "text": block["thinking"]}]
        return {
            "type": "reasoning",
            "id": f"rs_{id_}",
            "summary": summary,
            "encrypted_content": "x",
        }
    if block["type"] == "text":
        content = [{"type": "output_text", "text": block["text"]}]
        return {"type": "message", "id": id_, "role": "assistant", "content": content}
    call = {"call_id": block["id"], "name": block["name"], "arguments": json.dumps(block["input"])}
    return {"type": "function_call", "id": f"fc_{id_}", **call}
