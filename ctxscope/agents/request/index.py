"""This module lists a source's requests in the order sent, and finds each one's parent."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from ctxscope.agents.request import formats, records
from ctxscope.agents.request.exchange import Exchange, TraceSession, Unreadable
from ctxscope.agents.request.formats import RequestFormat
from ctxscope.agents.request.parents import ParentFinder, item_digest
from ctxscope.agents.request.sources import Records
from ctxscope.model.enums import Missing
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.turn import Turn
from ctxscope.model.usage import Usage

_RECORDS_KEPT = 4


class IndexedRequest(NamedTuple):
    """This holds all but a request's text, which is read again when it is needed."""

    record: int
    position: int
    """A record can hold many requests."""
    format: RequestFormat
    model: str
    time: datetime | None
    trace: str | None
    session: str
    span: str
    billed: Sequence[Usage]
    own: Usage | None
    missing: Sequence[Missing]
    digests: Sequence[str]
    warnings: Sequence[str]


class RequestIndex:
    def __init__(self, source: Records) -> None:
        self.source = source
        self._skipped: list[str] = []
        self._sessions: dict[str | None, str] = {}
        self._exchanges = lru_cache(_RECORDS_KEPT)(self._read)
        # An exporter that retries can deliver a span twice.
        once = {
            (r.trace, r.span, r.time, r.own) if r.span else (r.record, r.position): r
            for r in self._scan()
        }
        found = list(once.values())
        if self._skipped and (source.is_strict or not found):
            named = self._skipped[0]
            raise CtxscopeError(named if source.name in named else f"{source.name}: {named}")
        # A collector writes a span when it ends, and a recorder when the response does.
        if all(request.time for request in found):
            found.sort(key=lambda request: request.time or 0)
        self.requests = [
            r._replace(session=r.session or self._sessions.get(r.trace, "")) for r in found
        ]

    @property
    def warnings(self) -> list[str]:
        more = f" (and {len(self._skipped) - 1:,} more)" if self._skipped[1:] else ""
        skipped = (f"{self.source.name}: skipped {first}{more}" for first in self._skipped[:1])
        return [*self.source.warnings, *skipped]

    def exchange(self, request: IndexedRequest) -> Exchange:
        if found := self._exchanges(request.record)[request.position :][:1]:
            return found[0]
        raise CtxscopeError(f"{self.source.name} was rewritten while being read; try again")

    def _read(self, record: int) -> list[Exchange]:
        contents = records.contents_of(self.source.read(record))
        return [content for content in contents if isinstance(content, Exchange)]

    def _scan(self) -> Iterator[IndexedRequest]:
        digests: dict[str, str] = {}
        for number, (place, record) in enumerate(self.source.scan()):
            position = 0
            for content in records.contents_of(record):
                if isinstance(content, Unreadable):
                    self._skipped.append(f"{place}: {content.why}")
                elif isinstance(content, TraceSession):
                    self._sessions[content.trace] = content.session
                else:
                    yield _indexed(content, number, position, digests)
                    position += 1


def _indexed(
    exchange: Exchange, record: int, position: int, known: dict[str, str]
) -> IndexedRequest:
    """Requests repeat their history, so they share the digests in `known`."""
    body, response = exchange.body, exchange.response
    format_ = formats.format_of(body)
    stored, tools = (
        ", ".join(found) for found in (formats.stored_state(body), formats.provider_tools(body))
    )
    is_named = exchange.model or response.model not in ("", format_.usual_model)
    warnings = (
        None if is_named else formats.assumption(body, format_),
        stored and f"text that the provider adds for {stored} is not counted",
        tools and f"the provider defines {tools} itself, and that text is not counted",
        exchange.warning,
    )
    return IndexedRequest(
        record=record,
        position=position,
        format=format_,
        model=response.model or formats.named_model(body) or format_.usual_model,
        time=exchange.time,
        trace=exchange.trace,
        session=exchange.session,
        span=exchange.span,
        billed=response.billed,
        own=response.own,
        missing=[*exchange.missing, *([Missing.PROVIDER_TEXT] if stored else [])],
        digests=[known.setdefault(d, d) for d in map(item_digest, formats.items_of(body))],
        warnings=list(filter(None, warnings)),
    )


def turns_of(requests: Sequence[IndexedRequest]) -> Iterator[Turn]:
    finders: dict[str, ParentFinder] = {}
    latest: dict[tuple[str | None, str], tuple[int, int]] = {}
    for number, request in enumerate(requests, 1):
        parent = finders.setdefault(request.session, ParentFinder()).add(number, request.digests)
        usage = request.own
        if usage and Missing.RECORDS in request.missing:
            # With no text to compare, a request follows the last one that was no larger.
            key = (request.session or request.trace, request.model)
            before, size = latest.get(key, (0, 0))
            parent = parent or (before if before and size <= usage.input else None)
        if usage:
            latest[request.session or request.trace, request.model] = number, usage.input
        yield Turn(
            turn=number,
            parent=parent,
            time=request.time,
            model=request.model,
            reported=usage.input if usage else None,
            cache_read=usage.cache_read if usage else None,
            cache_write=usage.cache_write if usage else None,
            output=usage.output if usage else None,
        )
