"""Request bodies, less the spelling that the model cannot see."""

import json


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def without_cache_marks(value):
    if isinstance(value, dict):
        return {k: without_cache_marks(v) for k, v in value.items() if k != "cache_control"}
    return [without_cache_marks(item) for item in value] if isinstance(value, list) else value


def messages_view(body):
    """A text that is equal for two bodies whose messages the model reads alike."""
    return _canonical([[m["role"], blocks(m["content"])] for m in body["messages"] if m["content"]])


def whole_view(body):
    """The same, for the tools and the system prompt as well."""
    system = blocks(body.get("system", []))
    prompt = [block for block in system if not block["text"].startswith("x-anthropic-billing")]
    return _canonical([body.get("tools", []), prompt]) + messages_view(body)


def _canonical(value):
    return json.dumps(without_cache_marks(value), sort_keys=True)
