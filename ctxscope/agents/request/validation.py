"""This module says whether a JSON object is a request body, and whether it can be read."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from ctxscope.wire.json_values import Json, as_object, as_objects, parse, too_deep

CONVERSATION_KEYS = ("messages", "contents", "input")
_ENVELOPES = ("body", "params", "request")
"""The providers' batch files put each request under one of these keys."""
_SAVED_PROMPT_KEYS = {"system_prompt", "systemPrompt"}
_TRACE_KEYS = {
    "model_parameters",
    "modelParameters",
    "invocation_params",
    "optional_params",
    "prompt_tokens",
    "promptTokens",
}
_ITEM_KEYS = {"role", "parts", "call_id"}
_TEXT_OR_OBJECTS = ("system", "instructions", "content", "parts")


def body_in(record: Json) -> Json | None:
    """Return the request that a record is, or wraps."""
    inner = as_object(record.get("request")).get("body")
    wrapped = (*(record.get(key) for key in _ENVELOPES), inner)
    candidates = chain([record], (as_object(decoded(value)) for value in wrapped))
    return next(filter(_is_body, candidates), None)


def decoded(value: object) -> object:
    """Traces and logs of HTTP traffic keep JSON as text. Text that is not JSON reads as None."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        read = parse(value.encode(errors="replace"))
        return None if too_deep(read) else read
    return None


def holds_spans(record: Json) -> bool:
    batches = as_objects(record.get("batches"))
    return "resourceSpans" in record or any("resource" in batch for batch in batches)


def is_har(record: Json) -> bool:
    return isinstance(as_object(record.get("log")).get("entries"), list)


def lookalike(record: Json) -> str | None:
    """Other programs save messages beside tools or a prompt that no request has in that place."""
    if not _is_body(record):
        return None
    if any({"modelInfo", "metrics"} & item.keys() for item in as_objects(record.get("messages"))):
        return "a Cline session"
    if _SAVED_PROMPT_KEYS & record.keys():
        return "a session that another agent saved, such as Cline"
    if _TRACE_KEYS & record.keys():
        return "a tracing tool's record of a request"
    return None


def conversation_key(body: Json) -> str:
    return next(key for key in CONVERSATION_KEYS if key in body)


def fault(body: Json) -> str | None:
    """Return the first thing in a body that no provider would take, and that would go uncounted."""
    return next(_faults(body), None)


def _is_body(value: Json) -> bool:
    if not any(key in value for key in CONVERSATION_KEYS):
        return False
    items = value[conversation_key(value)]
    return "model" in value or any(_ITEM_KEYS & item.keys() for item in as_objects(items))


def _faults(body: Json) -> Iterator[str]:
    key = conversation_key(body)
    items = body[key]
    yield from _list_faults(key, items, or_text=key != "messages")
    if body.get("tools") is not None:
        yield from _list_faults("tools", body["tools"], or_text=False)
    yield from _text_faults("", body)
    for at, item in enumerate(as_objects(items)):
        if key == "messages" and not isinstance(item.get("role"), str):
            yield f"messages[{at}] has no role"
        yield from _text_faults(f"{key}[{at}].", item)


def _text_faults(where: str, holder: Json) -> Iterator[str]:
    for key in _TEXT_OR_OBJECTS:
        if (value := holder.get(key)) is not None:
            yield from _list_faults(where + key, value, or_text=key != "parts")


def _list_faults(where: str, value: object, or_text: bool) -> Iterator[str]:
    if isinstance(value, list):
        for at, item in enumerate(value):
            if not isinstance(item, dict):
                yield f"{where}[{at}] is not an object"
            elif item.get("type") == "text" and not isinstance(item.get("text"), str):
                yield f"{where}[{at}].text is not a string"
    elif not (or_text and isinstance(value, str)):
        yield f"{where} is not {'a list or a string' if or_text else 'a list'}"
