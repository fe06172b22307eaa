"""Records lie in a file, which is read again on demand, or in memory."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from ctxscope.agents.jsonl import ByteRange, JsonLines, whole_value
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import MAX_NESTING, Json, as_object, parse, too_deep

_LEFT_OUT = ("Omit", "NotGiven")
"""The providers' SDKs mark a field that is not to be sent with a value of these types."""


class Records(Protocol):
    name: str

    def scan(self) -> Iterator[tuple[str, Json]]:
        """Yield every record in order, after the words that say where it is. Call this once."""

    def read(self, index: int) -> Json: ...

    @property
    def warnings(self) -> Sequence[str]: ...

    @property
    def is_strict(self) -> bool:
        """Say whether a request that cannot be read is an error, and not a warning."""

    def changed(self) -> bool: ...


class FileRecords:
    def __init__(self, path: Path, progress: Progress) -> None:
        self.name = path.name
        self._progress = progress
        self._lines = JsonLines(path)
        self._spans: list[ByteRange] = []
        self._whole: list[Json] = []

    def scan(self) -> Iterator[tuple[str, Json]]:
        path = self._lines.path
        whole = whole_value(path)
        if whole and isinstance(whole, dict | list):
            next(self._lines.scan(), None)  # Notes the file's size and time, for `changed`.
            self._whole = list(map(as_object, whole)) if isinstance(whole, list) else [whole]
            for number, record in enumerate(self._whole, 1):
                yield f"item {number}" if self._whole[1:] else str(path), record
            return
        for number, (span, record) in enumerate(self._lines.scan(self._progress), 1):
            self._spans.append(span)
            yield f"record {number}", record

    def read(self, index: int) -> Json:
        return self._whole[index] if self._whole else self._lines.read([self._spans[index]])[0]

    @property
    def warnings(self) -> Sequence[str]:
        return () if self._whole else self._lines.warnings

    @property
    def is_strict(self) -> bool:
        return False

    def changed(self) -> bool:
        return self._lines.changed()


class RecordsInMemory:
    """This holds copies, since a harness goes on appending to the list that it sent."""

    warnings = ()
    is_strict = True

    def __init__(self, name: str, given: Sequence[object]) -> None:
        self.name = name
        places = [f"{name} {n}" for n in range(1, len(given) + 1)] if given[1:] else [name]
        self._records = [(at, _copy(body, at)) for body, at in zip(given, places, strict=False)]

    def scan(self) -> Iterator[tuple[str, Json]]:
        return iter(self._records)

    def read(self, index: int) -> Json:
        return self._records[index][1]

    def changed(self) -> bool:
        return False


def _copy(body: object, where: str) -> Json:
    try:
        copy = parse(body if isinstance(body, bytes) else json.dumps(_plain(body)).encode())
    except (TypeError, ValueError, RecursionError) as error:
        verb = "read" if isinstance(body, bytes) else "written"
        raise CtxscopeError(f"{where} cannot be {verb} as JSON: {error}") from None
    if too_deep(copy):
        raise CtxscopeError(f"{where} is nested more than {MAX_NESTING} deep")
    return as_object(copy)


def _plain(value: object) -> object:
    """The providers' SDKs return pydantic models, which harnesses send back as they are."""
    if isinstance(value, Mapping):
        return {k: _plain(v) for k, v in value.items() if type(v).__name__ not in _LEFT_OUT}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if dump := getattr(value, "model_dump", None):
        return dump(mode="json", by_alias=True, exclude_none=True)
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"it holds a {type(value).__name__}")
