"""JSON Lines files that are large, still growing, and sometimes damaged."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress, no_progress
from ctxscope.model.text import one_line
from ctxscope.wire.values import MAX_NESTING, Json, parse, too_deep

Span = tuple[int, int]
"""A record's byte offset and length."""

MAX_LINE = 128 << 20
MAX_DOCUMENT = 256 << 20
MAX_DECOMPRESSED = 768 << 20
_BUFFER = 1 << 20
_PROGRESS_STEP = 4 << 20
_FINGERPRINT = 4096
_LINES_NAMED = 5


class JsonLines:
    """Scans a file once, a record at a time, and reads records again by their place."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._end = 0
        self._lines = 0
        self._seen: tuple[int, int] | None = None
        self._fingerprint = b""
        self._skipped: dict[str, list[int]] = {}
        self._ends_mid_line = False
        self._content: bytes | None = None

    def scan(self, progress: Progress = no_progress) -> Iterator[tuple[Span, Json]]:
        """The records written since the last scan."""
        with self._open(_BUFFER) as file:
            self._seen = self._stamp()
            self._ends_mid_line = False
            file.seek(self._end)
            report_at = self._end
            while line := file.readline(MAX_LINE):
                record = self._record(line, file)
                if self._ends_mid_line:
                    break
                start, self._end = self._end, file.tell()
                self._lines += line.endswith(b"\n") or len(line) == MAX_LINE
                if record is not None:
                    yield (start, len(line)), record
                if start >= report_at:
                    progress(f"Reading {self.path.name}", start, self._seen[0])
                    report_at = start + _PROGRESS_STEP
            self._fingerprint = self._fingerprint_of(file)

    def read(self, spans: Iterable[Span]) -> list[Json]:
        records = []
        with self._open() as file:
            for offset, length in spans:
                file.seek(offset)
                try:
                    record = parse(file.read(length))
                except ValueError:
                    record = None
                if not isinstance(record, dict):
                    raise CtxscopeError(f"{self.path} was rewritten while being read; try again")
                records.append(record)
        return records

    def changed(self) -> bool:
        with self._open():
            return self._stamp() != self._seen

    def only_grew(self) -> bool:
        """Whether what was scanned is still there, so that a scan can carry on from it."""
        with self._open() as file:
            grew = self._seen is not None and self._stamp()[0] > self._seen[0]
            return grew and self._fingerprint_of(file) == self._fingerprint

    @property
    def warnings(self) -> list[str]:
        said = [
            f"{self.path.name}: skipped {_name(at)}: {why}" for why, at in self._skipped.items()
        ]
        if self._ends_mid_line:
            last = self._lines + 1
            said.append(f"{self.path.name}: line {last} is half written, and was left out")
        return said

    def _record(self, line: bytes, file: BinaryIO) -> Json | None:
        if len(line) == MAX_LINE:
            while line and not line.endswith(b"\n"):
                line = file.readline(_BUFFER)
            return self._skip(f"longer than {MAX_LINE >> 20} MiB")
        try:
            record = parse(line)
        except ValueError:
            if not line.strip(b" \t\r\n\xef\xbb\xbf"):
                return None
            self._ends_mid_line = not line.endswith(b"\n")
            return None if self._ends_mid_line else self._skip("not valid JSON")
        if not isinstance(record, dict):
            return self._skip("not a JSON object")
        if line.count(b"{") + line.count(b"[") > MAX_NESTING and too_deep(record):
            return self._skip(f"nested more than {MAX_NESTING} deep")
        return record

    def _skip(self, why: str) -> Json | None:
        self._skipped.setdefault(why, []).append(self._lines + 1)
        return None

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    def _fingerprint_of(self, file: BinaryIO) -> bytes:
        digest = hashlib.sha256()
        for start in (0, max(self._end - _FINGERPRINT, 0)):
            file.seek(start)
            digest.update(file.read(min(_FINGERPRINT, self._end)))
        return digest.digest()

    def _unpacked(self) -> BinaryIO | None:
        """A compressed log is held in memory, since records are read again by their place."""
        if self.path.suffix.lower() != ".zst":
            return None
        if self._content is None:
            self._content = _decompress(self.path)
        return io.BytesIO(self._content)

    @contextmanager
    def _open(self, buffering: int = -1) -> Iterator[BinaryIO]:
        try:
            with self._unpacked() or self.path.open("rb", buffering) as file:
                yield file
        except OSError as error:
            raise CtxscopeError(f"cannot read {self.path}: {error.strerror}") from None


def unknown_records(name: str, counts: Counter[str]) -> list[str]:
    """A warning about the record types that a log's reader does not know, if there are any."""
    kinds = ", ".join(f"{one_line(kind, 40)} ({n:,})" for kind, n in counts.most_common(5))
    return [f"{name}: passed over records of an unknown type: {kinds}"] if counts else []


def whole_json(path: Path) -> Json | None:
    """The one JSON object that a file holds, however it is laid out, if it holds one."""
    try:
        if path.stat().st_size > MAX_DOCUMENT:
            return None
        value = parse(path.read_bytes())
    except ValueError:
        return None
    except OSError as error:
        raise CtxscopeError(f"cannot read {path}: {error.strerror}") from None
    if too_deep(value):
        raise CtxscopeError(f"{path} is nested more than {MAX_NESTING} deep")
    return value if isinstance(value, dict) else None


def _decompress(path: Path) -> bytes:
    import zstandard

    content = io.BytesIO()
    try:
        with zstandard.open(path) as stream:
            while chunk := stream.read(_BUFFER):
                if content.tell() + content.write(chunk) > MAX_DECOMPRESSED:
                    raise CtxscopeError(f"{path} unpacks to over {MAX_DECOMPRESSED >> 20} MiB")
    except zstandard.ZstdError as error:
        raise CtxscopeError(f"{path} is not a whole zstd file: {error}") from None
    return content.getvalue()


def _name(lines: list[int]) -> str:
    named = ", ".join(map(str, lines[:_LINES_NAMED]))
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    return f"line{'s' * (len(lines) > 1)} {named}{more}"
