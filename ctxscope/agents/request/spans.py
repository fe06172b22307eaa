"""This module finds the requests among the spans of OTLP JSON, and says what each one lacks."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from ctxscope.agents.request import formats, responses, span_messages, validation
from ctxscope.agents.request.exchange import (
    Exchange,
    RecordContent,
    Response,
    TraceSession,
    Unreadable,
)
from ctxscope.model.enums import Missing
from ctxscope.model.text import one_line
from ctxscope.wire import chat_completions
from ctxscope.wire.json_values import Json, as_list, as_object, as_objects, as_text, as_usage_count

_OPERATIONS = ("chat", "generate_content", "text_completion")
_SESSION = ("gen_ai.conversation.id", "session.id")
_ASKED_MODEL = ("gen_ai.request.model", "llm.request.model_name")
_ANSWERING_MODEL = ("gen_ai.response.model", "llm.model_name")
_FIGURES = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    (
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    (
        "gen_ai.usage.cache_write.input_tokens",
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_creation_input_tokens",
        "llm.token_count.prompt_details.cache_write",
    ),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
)
_USUAL_SWITCH = "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY"
_SWITCHES = {
    "openinference": "unset the OPENINFERENCE_HIDE_* variables",
    "pydantic-ai": "give InstrumentationSettings include_content=True",
    "agent_framework": "set ENABLE_SENSITIVE_DATA=true",
    "strands": "set OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental",
    "github.copilot": "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true",
}
_DROPPED = "the SDK dropped attributes of some spans; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"
_LACKING = "some spans hold only a part of their request's messages"
_UNEXPLAINED_TOKENS = 2_000
_LATEST_NANOSECOND = 10**19
_INTEGER = re.compile(r"-?\d{1,19}")


class _Span(NamedTuple):
    attributes: Json
    trace: str
    id: str
    time: datetime | None
    library: str
    has_dropped_attributes: bool

    def first(self, keys: Sequence[str]) -> object:
        return next((self.attributes[key] for key in keys if self.attributes.get(key)), None)

    def name(self, keys: Sequence[str]) -> str:
        return one_line(as_text(self.first(keys)))


def contents_of(record: Json) -> Iterator[RecordContent]:
    for library, raw in _raw_spans(record):
        if not isinstance(raw, dict) or not isinstance(raw.get("attributes", []), list):
            yield Unreadable("a span has the wrong shape")
            continue
        span = _span(raw, library)
        if _is_a_request(span.attributes):
            yield _exchange(span)
        elif span.trace and (session := span.name(_SESSION)):
            yield TraceSession(span.trace, session)


def _raw_spans(record: Json) -> Iterator[tuple[str, object]]:
    for resource in as_objects(record.get("resourceSpans") or record.get("batches")):
        groups = resource.get("scopeSpans") or resource.get("instrumentationLibrarySpans")
        for group in as_objects(groups):
            scope = as_object(group.get("scope") or group.get("instrumentationLibrary"))
            yield from ((as_text(scope.get("name")), span) for span in as_list(group.get("spans")))


def _span(raw: Json, library: str) -> _Span:
    """Some libraries put the content on an event of the span."""
    holders = (*as_objects(raw.get("events")), raw)
    attributes = {k: v for holder in holders for k, v in _table(holder.get("attributes")).items()}
    digits = str(raw.get("startTimeUnixNano"))[:20]
    start = int(digits) if digits.isdecimal() else 0
    time = datetime.fromtimestamp(start / 1e9, UTC) if 0 < start < _LATEST_NANOSECOND else None
    has_dropped = bool(as_usage_count(raw.get("droppedAttributesCount")))
    return _Span(
        attributes,
        as_text(raw.get("traceId")),
        as_text(raw.get("spanId")),
        time,
        library,
        has_dropped,
    )


def _table(pairs: object) -> Json:
    return {as_text(pair.get("key")): _value(pair.get("value")) for pair in as_objects(pairs)}


def _value(wrapped: object) -> object:
    type_, value = next(iter(as_object(wrapped).items()), ("", None))
    if type_ == "intValue" and _INTEGER.fullmatch(as_text(value)):  # OTLP writes these as text.
        return int(as_text(value))
    if type_ == "arrayValue":
        return list(map(_value, as_list(as_object(value).get("values"))))
    return _table(as_object(value).get("values")) if type_ == "kvlistValue" else value


def _is_a_request(attributes: Json) -> bool:
    """An agent's span can hold the sum of its requests' usage. Older spans name no operation."""
    if kind := attributes.get("openinference.span.kind"):
        return as_text(kind).upper() == "LLM"
    if operation := attributes.get("gen_ai.operation.name") or attributes.get("llm.request.type"):
        return operation in _OPERATIONS
    return "gen_ai.request.model" in attributes or "llm.token_count.prompt" in attributes


def _exchange(span: _Span) -> Exchange:
    """A span whose content cannot be read was billed all the same."""
    content = span_messages.read(span.attributes)
    body, is_whole = content.body, content.is_whole
    if validation.fault(body):
        body, is_whole = {"messages": []}, False
    asked = span.name(_ASKED_MODEL) or formats.named_model(body) or span.name(_ANSWERING_MODEL)
    body = {"model": asked, **body} if asked else body
    model = span.name(_ANSWERING_MODEL) or asked or formats.format_of(body).usual_model
    response = Response(model, items=content.reply)
    usage = responses.inclusive_usage(model, *map(span.first, _FIGURES))
    missing, warning = [Missing.RECORDS], None
    if not formats.items_of(body):
        missing += (Missing.SYSTEM_PROMPT, Missing.TOOLS)
        switch = next((v for k, v in _SWITCHES.items() if k in span.library), _USUAL_SWITCH)
        unreadable = "" if is_whole else " that can be read"
        warning = f"some spans hold no messages{unreadable}. To record them, {switch}"
    elif span.has_dropped_attributes:
        warning = _DROPPED
    elif not is_whole or _falls_short(body, usage.input):
        warning = _LACKING
    else:
        missing = []

    if Missing.TOOLS not in missing and _lacks_tools(body):
        missing.append(Missing.TOOLS)
    response = responses.with_usage(response, usage)
    return Exchange(
        body, response, span.time, asked, span.trace, span.id, span.name(_SESSION), missing, warning
    )


def _falls_short(body: Json, reported: int) -> bool:
    """Some libraries write only the new messages. No text has more tokens than characters."""
    items = formats.items_of(body)
    opening = next((item for item in items if item.get("role") not in ("system", "developer")), {})
    is_short = reported > len(json.dumps(body)) + _UNEXPLAINED_TOKENS
    return is_short or opening.get("role") == "tool"


def _lacks_tools(body: Json) -> bool:
    if tools := as_objects(body.get("tools")):
        return all(as_object(tool.get("function")).keys() == {"name"} for tool in tools)
    return any(map(chat_completions.calls, formats.items_of(body)))
