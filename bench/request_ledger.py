"""The records with which Claude Code proves each request, for a generated log."""

import hashlib
import json
from typing import Any

Json = dict[str, Any]

MODEL = "claude-opus-4-8"
MARK = {"type": "ephemeral"}
# Near the size of the real client's, since every digest covers it.
SHAPE = {
    "system": [{"type": "text", "text": "Read the code before you change it. " * 300}],
    "tools": [
        {
            "name": name,
            "description": f"{name} acts on one file of the project at a time. " * 40,
            "input_schema": {"type": "object"},
        }
        for name in ("Read", *(f"Tool{number}" for number in range(19)))
    ],
}


def canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def sha(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


SHAPE_HASH = sha(SHAPE)
BEFORE_MESSAGES, AFTER_MESSAGES = canonical({"model": MODEL, **SHAPE, "messages": [None]}).split(
    b"null"
)


class RequestLedger:
    def __init__(self) -> None:
        self._last: str | None = None
        self.forget()

    def forget(self) -> None:
        """Start from no messages, as after a compaction."""
        self._kept = 0
        self._digest = hashlib.sha256(BEFORE_MESSAGES)
        self._replies: list[Json] = []
        self._heard: list[Json] = []

    def hear(self, content: str | list[Json]) -> None:
        self._heard += [{"type": "text", "text": content}] if isinstance(content, str) else content

    def exchange(self, name: str, reply: list[Json]) -> list[Json]:
        """The records of a request for all that was heard. Its reply joins the next request."""
        said = {"role": "user", "content": self._heard}
        tail = [*self._replies, said]
        records: list[Json] = []
        if self._last is None:
            records.append({"type": "api-request-shape", "shapeHash": SHAPE_HASH, "shape": SHAPE})
        if not self._kept:
            records.append({"type": "api-request-blob", "hash": sha(said), "message": said})
        path = ["messages", self._kept + len(tail) - 1, "content", len(self._heard) - 1]
        request = {
            "type": "api-request",
            "id": name,
            "shapeHash": SHAPE_HASH,
            "params": {"model": MODEL},
            **({"base": self._last} if self._kept else {}),
            "keep": self._kept,
            "tail": [sha(message) for message in tail],
            "cacheControl": [{"path": path, "value": MARK}],
            "requestDigest": self._extend_digest(said),
        }
        self._last = name
        self._kept = self._kept + len(tail)
        self._replies = [{"role": "assistant", "content": reply}]
        self._heard = []
        return [*records, request]

    def _extend_digest(self, said: Json) -> str:
        """Only the last message bears a cache mark, so all before it is hashed just once."""
        for reply in self._replies:
            self._digest.update(canonical(reply) + b",")
        *blocks, last = said["content"]
        whole = self._digest.copy()
        whole.update(canonical({**said, "content": [*blocks, {**last, "cache_control": MARK}]}))
        whole.update(AFTER_MESSAGES)
        self._digest.update(canonical(said) + b",")
        return whole.hexdigest()
