"""This module reads JSON Lines files that are large, still growing, and sometimes damaged."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_128

from ctxscope.agents.damaged_lines import whole_objects
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress, no_progress
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import MAX_NESTING, Json, parse, too_deep

ByteRange = tuple[int, int]
"""A range is a record's byte offset and its length."""
ScanPosition = tuple[int, int, bytes, dict[str, list[int]]]
"""A position holds the bytes and lines scanned, their hash, and the lines that were skipped."""

MAX_LINE = 128 << 20
MAX_DOCUMENT = 256 << 20
MAX_DECOMPRESSED = 768 << 20
_BUFFER = 1 << 20
_USUAL_START = 64 << 10
_PROGRESS_STEP = 4 << 20
_LINE_FEED = ord("\n")
_TOO_DEEP = f"nested more than {MAX_NESTING} deep"
_RECOVERED = "recovered"
_LINES_NAMED = 5


class JsonLines:
    """This scans a file once, a record at a time, and reads records again by their place."""

    def __init__(self, path: Path, *, scan_is_shallow: bool = False) -> None:
        """A caller that looks only near the top of what it scans has nesting checked on `read`."""
        self.path = path
        self.scanned = 0
        self._scan_is_shallow = scan_is_shallow
        self._lines = 0
        self._seen: tuple[int, int] | None = None
        self._hash = xxh3_128()
        self._skipped: dict[str, list[int]] = {}
        self._ends_mid_line = False
        self._content: bytes | None = None

    def scan(self, progress: Progress = no_progress) -> Iterator[tuple[ByteRange, Json]]:
        """Yield the records written since the last scan."""
        return self._scan(progress, _BUFFER)

    def peek(self) -> Iterator[Json]:
        """Yield the first records, for a caller that stops after a few."""
        return (record for _, record in self._scan(no_progress, -1))

    def _scan(self, progress: Progress, buffering: int) -> Iterator[tuple[ByteRange, Json]]:
        with self._open(buffering) as file:
            self._seen = self._stamp()
            self._ends_mid_line = False
            report_at = file.seek(self.scanned)
            while line := file.readline(MAX_LINE):
                start = self.scanned
                records: Sequence[tuple[ByteRange, Json]]
                try:
                    record = self._record(line)
                    records = () if record is None else (((start, len(line)), record),)
                except ValueError:
                    records = self._recover(line)
                if self._ends_mid_line:
                    break
                self._pass(line, file)
                yield from records
                if start >= report_at:
                    progress(f"Reading {self.path.name}", start, self._seen[0])
                    report_at = start + _PROGRESS_STEP

    def read(self, spans: Iterable[ByteRange]) -> list[Json]:
        records = []
        with self._open(0) as file:
            for offset, length in spans:
                file.seek(offset)
                line = file.read(length)
                try:
                    record = parse(line)
                except ValueError:
                    record = None
                if not isinstance(record, dict):
                    raise CtxscopeError(f"{self.path} was rewritten while being read; try again")
                if self._scan_is_shallow and _is_too_deep(line, record):
                    record = self._skip(_TOO_DEEP, _line_at(file, offset)) or {}
                records.append(record)
        return records

    def changed(self) -> bool:
        with self._open():
            return self._stamp() != self._seen

    def only_grew(self) -> bool:
        """Say whether every byte that was scanned is still there, so that a scan can carry on."""
        return self._content is None and self.resume(self.place())

    def place(self) -> ScanPosition:
        return self.scanned, self._lines, self._hash.digest(), self._skipped

    def resume(self, place: ScanPosition) -> bool:
        """Carry on from an earlier scan, if the file still starts with exactly what that saw."""
        scanned, lines, digest, skipped = place
        found = xxh3_128()
        with self._open(0) as file:
            for chunk in _chunks(file, scanned):
                found.update(chunk)
        if found.digest() != digest:
            return False
        self.scanned = scanned
        self._lines = lines
        self._hash = found
        self._skipped = skipped
        return True

    @property
    def warnings(self) -> list[str]:
        warnings = [
            f"{self.path.name}: recovered the whole records on damaged {_name(at)}"
            if why == _RECOVERED
            else f"{self.path.name}: skipped {_name(at)}: {why}"
            for why, at in self._skipped.items()
        ]
        if self._ends_mid_line:
            last = self._lines + 1
            warnings.append(f"{self.path.name}: line {last} is half written, and was left out")
        return warnings

    def _record(self, line: bytes) -> Json | None:
        if len(line) == MAX_LINE:
            return self._skip(f"longer than {MAX_LINE >> 20} MiB", self._lines + 1)
        record = parse(line)
        if not isinstance(record, dict):
            return self._skip("not a JSON object", self._lines + 1)
        if not self._scan_is_shallow and _is_too_deep(line, record):
            return self._skip(_TOO_DEEP, self._lines + 1)
        return record

    def _recover(self, line: bytes) -> list[tuple[ByteRange, Json]]:
        """Return the whole records of a line that is not valid JSON."""
        if not line.strip(b" \t\r\n\xef\xbb\xbf"):
            return []
        found = list(whole_objects(line))
        ends_with_a_record = bool(found) and not line[found[-1][1] :].strip(b" \t\r\0")
        self._ends_mid_line = not line.endswith(b"\n") and not ends_with_a_record
        if self._ends_mid_line:
            return []
        # An indented object is a value in a JSON document of several lines, and not a record.
        found = [] if line[:1] in b" \t" else found
        self._skip(_RECOVERED if found else "not valid JSON", self._lines + 1)
        records = (
            ((self.scanned + start, end - start), self._record(line[start:end]))
            for start, end in found
        )
        return [(span, record) for span, record in records if record is not None]

    def _pass(self, line: bytes, file: BinaryIO) -> None:
        """Take a line as scanned, and the rest of it if it was too long to read whole."""
        is_cut = len(line) == MAX_LINE
        while line:
            self._hash.update(line)
            self.scanned += len(line)
            if line[-1] == _LINE_FEED:
                self._lines += 1
                return
            line = file.readline(_BUFFER) if is_cut else b""

    def _skip(self, why: str, line: int) -> Json | None:
        lines = self._skipped.setdefault(why, [])
        if why != _TOO_DEEP or line not in lines:
            lines.append(line)
        return None

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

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


def _is_too_deep(line: bytes, record: Json) -> bool:
    return line.count(b"{") + line.count(b"[") > MAX_NESTING and too_deep(record)


def _chunks(file: BinaryIO, length: int) -> Iterator[bytes]:
    """Yield the start of a file."""
    file.seek(0)
    while chunk := file.read(min(length, _BUFFER // 4)):
        length -= len(chunk)
        yield chunk


def _line_at(file: BinaryIO, offset: int) -> int:
    return sum(chunk.count(b"\n") for chunk in _chunks(file, offset)) + 1


def unknown_records(name: str, counts: Counter[str]) -> list[str]:
    """Warn about the record types that a log's reader does not know, if there are any."""
    kinds = ", ".join(f"{one_line(kind, 40)} ({n:,})" for kind, n in counts.most_common(5))
    return [f"{name}: passed over records of an unknown type: {kinds}"] if counts else []


def start_of(file: Path, size: int = _USUAL_START) -> bytes:
    """Return a file's first bytes, or nothing if it is not a regular file that can be read."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as content:
                return content.read(size)
    return b""


def whole_json(path: Path) -> Json | None:
    """Return the one JSON object that a file holds, however it is laid out, if it holds one."""
    value = whole_value(path)
    return value if isinstance(value, dict) else None


def whole_value(path: Path) -> object:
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
    return value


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
    return f"{'lines' if len(lines) > 1 else 'line'} {named}{more}"
