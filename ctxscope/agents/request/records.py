"""This module finds the exchanges in a record: a body, a pair, a HAR file or a batch of spans.

It takes a request's body, its response and its time. Headers and addresses are left behind.
"""

import base64
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from ctxscope.agents.request import formats, responses, spans, validation
from ctxscope.agents.request.exchange import Exchange, RecordContent, Unreadable
from ctxscope.model.errors import CtxscopeError
from ctxscope.wire import endpoints
from ctxscope.wire.json_values import Json, as_count, as_object, as_objects, as_text, as_time

_NO_BODY = "it has no `messages`, `input` or `contents` of a request"
_RESPONSE_KEYS = ("body", "body_raw", "events")
_TIME_KEYS = ("time", "timestamp", "startedDateTime")
_EARLIEST_SECOND = 10**9


def contents_of(record: Json) -> Iterator[RecordContent]:
    if validation.holds_spans(record):
        yield from spans.contents_of(record)
    elif validation.is_har(record):
        pairs = map(_har_pair, as_objects(record["log"]["entries"]))
        yield from (_exchange(pair) for pair in pairs if pair)
    else:
        yield _exchange(record)


def _exchange(record: Json) -> Exchange | Unreadable:
    if as_count(record.get(endpoints.RECORDING_KEY)) > endpoints.RECORDING_VERSION:
        raise CtxscopeError("this recording needs a newer ctxscope")
    body = validation.body_in(record)
    if body is None:
        return Unreadable(_NO_BODY)
    if fault := validation.fault(body):
        return Unreadable(fault)
    if body is record:
        return Exchange(body)
    request, response = as_object(record.get("request")), record.get("response")
    named = as_text(record.get("model")) or endpoints.model_in(as_text(request.get("url")))
    model = formats.named_model(body) or formats.named_model({"model": named})
    inner = (as_object(response)[key] for key in _RESPONSE_KEYS if as_object(response).get(key))
    read = responses.read(next(inner, response), model or formats.format_of(body).usual_model)
    return Exchange(body, read, _time(record) or _time(request), model)


def _time(holder: Json) -> datetime | None:
    given = next((holder[key] for key in _TIME_KEYS if key in holder), None)
    if isinstance(given, int | float) and _EARLIEST_SECOND < given < 10 * _EARLIEST_SECOND:
        return datetime.fromtimestamp(given, UTC)
    return as_time(given)


def _har_pair(entry: Json) -> Json | None:
    """A browser or a proxy also saves requests that go to no model."""
    request = as_object(entry.get("request"))
    url, sent = as_text(request.get("url")), as_object(request.get("postData")).get("text")
    if not sent or not endpoints.asks_a_model(url):
        return None
    content = as_object(as_object(entry.get("response")).get("content"))
    answer = as_text(content.get("text"))
    if content.get("encoding") == "base64":
        with suppress(ValueError):
            answer = base64.b64decode(answer).decode(errors="replace")
    return {
        "request": {"url": url, "body": sent},
        "response": answer,
        "time": entry.get("startedDateTime"),
    }
