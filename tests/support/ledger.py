"""Writes request ledger records into a built log, with hashes made apart from ctxscope's own."""

import hashlib
import json

SHAPE = {
    "system": [{"type": "text", "text": "Be brief."}],
    "tools": [{"name": "Read", "description": "Reads.", "input_schema": {"type": "object"}}],
}
MARK = {"type": "ephemeral"}


def sha(value):
    spelled = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(spelled.encode()).hexdigest()


def said(role, *texts):
    return {"role": role, "content": [{"type": "text", "text": text} for text in texts]}


class Ledger:
    def __init__(self, log):
        self.log, self.sent, self.last = log, [], None
        log.raw({"type": "api-request-shape", "shapeHash": sha(SHAPE), "shape": SHAPE})

    def request(self, messages, blobs=(), **params):
        """Record a request and return its id. Only the messages in `blobs` are stored."""
        for message in blobs:
            self.log.raw({"type": "api-request-blob", "hash": sha(message), "message": message})
        hashes, keep = [sha(message) for message in messages], 0
        while keep < min(len(hashes), len(self.sent)) and hashes[keep] == self.sent[keep]:
            keep += 1
        params = {"model": self.log.model, **params}
        marked = json.loads(json.dumps(messages))
        marked[-1]["content"][-1]["cache_control"] = MARK
        path = ["messages", len(messages) - 1, "content", len(messages[-1]["content"]) - 1]
        record = {
            "type": "api-request",
            "id": f"request-{len(self.log.records)}",
            "shapeHash": sha(SHAPE),
            "params": params,
            "keep": keep,
            "tail": hashes[keep:],
            "cacheControl": [{"path": path, "value": MARK}],
            "requestDigest": sha({**params, **SHAPE, "messages": marked}),
            **({"base": self.last} if keep else {}),
        }
        self.log.raw(record)
        self.sent, self.last = hashes, record["id"]
        return record["id"]
