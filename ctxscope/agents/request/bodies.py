"""Bodies are kept in a file, which is read again on demand, or in memory."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from ctxscope.agents.jsonl import ByteRange, JsonLines, whole_json
from ctxscope.agents.request import validation
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import MAX_NESTING, Json, as_object, parse, too_deep

_NO_BODY = "it has no `messages`, `input` or `contents` of a request"


class Bodies(Protocol):
    name: str
    warnings: list[str]

    def scan(self) -> Iterator[Json]:
        """Yield every body that can be read, in order.

        This is called once, before anything else.
        """

    def read(self, index: int) -> Json: ...

    def changed(self) -> bool: ...


class FileBodies:
    def __init__(self, path: Path, progress: Progress) -> None:
        self.name = path.name
        self.warnings: list[str] = []
        self._progress = progress
        self._lines = JsonLines(path)
        self._spans: list[ByteRange] = []
        self._only: Json | None = None

    def scan(self) -> Iterator[Json]:
        path = self._lines.path
        if whole := whole_json(path):
            next(self._lines.scan(), None)  # Notes the file's size and time, for `changed`.
            self._only = _checked(whole, str(path))
            yield self._only
            return
        skipped = []
        for number, (span, record) in enumerate(self._lines.scan(self._progress), 1):
            try:
                body = _checked(record, f"record {number}")
            except CtxscopeError as error:
                skipped.append(str(error))
                continue
            self._spans.append(span)
            yield body
        self.warnings = self._lines.warnings
        if skipped:
            more = f" (and {len(skipped) - 1:,} more)" if skipped[1:] else ""
            self.warnings.append(f"{self.name}: skipped {skipped[0]}{more}")

    def read(self, index: int) -> Json:
        if self._only:
            return self._only
        (record,) = self._lines.read([self._spans[index]])
        if body := validation.body_in(record):
            return body
        raise CtxscopeError(f"{self._lines.path} was rewritten while being read; try again")

    def changed(self) -> bool:
        return self._lines.changed()


class InMemoryBodies:
    """This holds copies, since a harness goes on appending to the list that it sent."""

    def __init__(self, name: str, given: Sequence[object]) -> None:
        self.name = name
        self.warnings: list[str] = []
        places = [f"{name} {n}" for n in range(1, len(given) + 1)] if given[1:] else [name]
        self._bodies = [_checked(_copy(b, at), at) for b, at in zip(given, places, strict=False)]

    def scan(self) -> Iterator[Json]:
        return iter(self._bodies)

    def read(self, index: int) -> Json:
        return self._bodies[index]

    def changed(self) -> bool:
        return False


def _checked(record: Json, where: str) -> Json:
    body = validation.body_in(record)
    if body is None:
        raise CtxscopeError(f"{where}: {_NO_BODY}")
    if fault := validation.fault(body):
        raise CtxscopeError(f"{where}: {fault}")
    return body


def _copy(body: object, where: str) -> Json:
    try:
        copy = parse(json.dumps(body, default=_dumped).encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise CtxscopeError(f"{where} cannot be written as JSON: {error}") from None
    if too_deep(copy):
        raise CtxscopeError(f"{where} is nested more than {MAX_NESTING} deep")
    return as_object(copy)


def _dumped(value: object) -> object:
    """The providers' SDKs return pydantic models, which harnesses send back as they are."""
    if dump := getattr(value, "model_dump", None):
        return dump(mode="json", by_alias=True, exclude_none=True)
    raise TypeError(f"it holds a {type(value).__name__}")
