"""An exchange is one request, with what is known of its response."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ctxscope.model.enums import Missing
from ctxscope.model.usage import Usage
from ctxscope.wire.json_values import Json


class Response(NamedTuple):
    model: str = ""
    billed: Sequence[Usage] = ()
    own: Usage | None = None
    """Of the billed passes, this is the one whose input was the request."""
    items: Sequence[Json] = ()
    """This is the reply, as the next request would repeat it."""


class Exchange(NamedTuple):
    body: Json
    response: Response = Response()
    time: datetime | None = None
    model: str = ""
    """The source names this model, apart from the body and the response."""
    trace: str | None = None
    """A span belongs to this trace. Its body is a tracing tool's account of the request."""
    span: str = ""
    session: str = ""
    missing: Sequence[Missing] = ()
    warning: str | None = None


class TraceSession(NamedTuple):
    """Any span of a trace can name the session of its requests."""

    trace: str
    session: str


class Unreadable(NamedTuple):
    why: str


RecordContent = Exchange | TraceSession | Unreadable
