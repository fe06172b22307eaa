"""This module reads a provider's response, whole or streamed: its usage and its reply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ctxscope.agents.request.exchange import Response
from ctxscope.agents.request.validation import decoded
from ctxscope.model.text import one_line
from ctxscope.model.usage import FIVE_MINUTES, UP_TO_AN_HOUR, ServiceTier, Usage
from ctxscope.wire import anthropic, chat_completions
from ctxscope.wire.json_values import (
    Json,
    as_count,
    as_object,
    as_objects,
    as_text,
    as_usage_count,
)

_TIERS = {"priority": ServiceTier.FAST, "flex": ServiceTier.FLEX, "batch": ServiceTier.BATCH}


def read(logged: object, model: str) -> Response:
    """`logged` is an object, a list of events, or the text of either."""
    whole = _whole(decoded(logged) or _events_in(as_text(logged)))
    model = one_line(as_text(whole.get("model") or whole.get("modelVersion"))) or model
    usage = as_object(whole.get("usage") or whole.get("usageMetadata"))
    if "choices" in whole:
        items = as_objects([choice.get("message") for choice in as_objects(whole["choices"])][:1])
        own = _openai_usage(whole, model, "prompt_tokens", "completion_tokens")
    elif "output" in whole:
        items = as_objects(whole["output"])
        own = _openai_usage(whole, model, "input_tokens", "output_tokens")
    elif "candidates" in whole or "usageMetadata" in whole:
        items = as_objects(
            [each.get("content") for each in as_objects(whole.get("candidates"))][:1]
        )
        own = _gemini_usage(usage, model)
    else:
        content = as_objects(whole.get("content"))
        items = [{"role": "assistant", "content": content}] if content else []
        if anthropic.size(usage):
            return Response(model, *anthropic.passes(usage, model), items)
        own = _openai_usage(whole, model, "prompt_tokens", "completion_tokens")
    return with_usage(Response(model, items=items), own)


def with_usage(response: Response, usage: Usage) -> Response:
    return response._replace(billed=[usage], own=usage) if usage.input else response


def inclusive_usage(
    model: str, whole: object, read: object, written: object, output: object
) -> Usage:
    """`whole` includes the cached tokens, unless it is too small to hold them."""
    size, cache_read, cache_write = map(as_usage_count, (whole, read, written))
    cached = cache_read + cache_write
    return Usage(
        model=model,
        uncached=size - cached if size >= cached else size,
        cache_read=cache_read,
        cache_write=cache_write,
        output=as_usage_count(output),
        cache_lifetime=FIVE_MINUTES if "claude" in model.lower() else UP_TO_AN_HOUR,
    )


def _openai_usage(whole: Json, model: str, input_key: str, output_key: str) -> Usage:
    usage = as_object(whole.get("usage"))
    details = as_object(usage.get(f"{input_key}_details"))
    cached = details.get("cached_tokens"), details.get("cache_write_tokens")
    found = inclusive_usage(model, usage.get(input_key), *cached, usage.get(output_key))
    return replace(found, tier=_TIERS.get(as_text(whole.get("service_tier")), found.tier))


def _gemini_usage(usage: Json, model: str) -> Usage:
    output = sum(as_usage_count(usage.get(f"{k}TokenCount")) for k in ("candidates", "thoughts"))
    whole, read = usage.get("promptTokenCount"), usage.get("cachedContentTokenCount")
    return inclusive_usage(model, whole, read, 0, output)


def _events_in(stream: str) -> list[object]:
    """A stream that was cut off gives the events that are whole."""
    lines = (line for line in stream.split("\n") if line.startswith("data:"))
    return [decoded(line.removeprefix("data:")) for line in lines]


def _whole(value: object) -> Json:
    if not (events := as_objects(value)):
        return as_object(value)
    if any("choices" in event for event in events):
        return _from_chunks(events)
    if any("candidates" in event for event in events):
        parts = list(_texts_joined([part for event in events for part in _gemini_parts(event)]))
        return {**events[-1], "candidates": [{"content": {"role": "model", "parts": parts}}]}
    latest = next((event["response"] for event in reversed(events) if "response" in event), None)
    return as_object(latest) or _from_anthropic_events(events)


def _gemini_parts(event: Json) -> Iterator[Json]:
    for candidate in as_objects(event.get("candidates"))[:1]:
        yield from as_objects(as_object(candidate.get("content")).get("parts"))


def _texts_joined(parts: Sequence[Json]) -> Iterator[Json]:
    """Gemini streams a text as many parts, which can end in the middle of a word."""
    runs = groupby(parts, lambda part: ("text" in part, bool(part.get("thought"))))
    for (is_text, _), run in runs:
        pieces = list(run)
        if is_text:
            fields = {key: value for piece in pieces for key, value in piece.items()}
            yield fields | {"text": _joined(pieces, "text")}
        else:
            yield from pieces


def _from_chunks(chunks: Sequence[Json]) -> Json:
    whole = {key: value for chunk in chunks for key, value in chunk.items() if value}
    # If several replies were asked for, their chunks are mixed.
    choices = (choice for chunk in chunks for choice in as_objects(chunk.get("choices")))
    deltas = [as_object(choice.get("delta")) for choice in choices if not choice.get("index")]
    pieces: dict[int, list[Json]] = {}
    for call in (call for delta in deltas for call in as_objects(delta.get("tool_calls"))):
        function = {"id": call.get("id"), **as_object(call.get("function"))}
        pieces.setdefault(as_count(call.get("index")), []).append(function)
    calls = [
        {
            "id": as_text(call[0]["id"]),
            "type": "function",
            "function": {key: _joined(call, key) for key in ("name", "arguments")},
        }
        for call in pieces.values()
    ]
    message = {key: _joined(deltas, key) for key in ("content", "reasoning_content", "refusal")}
    return {
        **whole,
        "choices": [{"message": {"role": "assistant", **message, "tool_calls": calls}}],
    }


def _from_anthropic_events(events: Sequence[Json]) -> Json:
    whole: Json = {}
    usage: Json = {}
    pieces: dict[int, list[Json]] = {}
    for event in events:
        whole |= as_object(event.get("message"))
        figures = as_object(as_object(event.get("message")).get("usage") or event.get("usage"))
        usage |= {key: value for key, value in figures.items() if value}
        if "index" in event:
            piece = as_object(event.get("content_block") or event.get("delta"))
            pieces.setdefault(as_count(event["index"]), []).append(piece)
    return {**whole, "usage": usage, "content": list(map(_block, pieces.values()))}


def _block(pieces: Sequence[Json]) -> Json:
    texts = {key: _joined(pieces, key) for key in ("text", "thinking", "signature")}
    block = pieces[0] | {key: text for key, text in texts.items() if text}
    written = _joined(pieces, "partial_json")
    return block | {"input": chat_completions.arguments(written)} if written else block


def _joined(pieces: Sequence[Json], key: str) -> str:
    return "".join(as_text(piece.get(key)) for piece in pieces)
