"""A session's records may lie in one file, in two, or inside another session's records."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ctxscope.agents.claude_code.log import locations
from ctxscope.agents.claude_code.log.index import Index
from ctxscope.agents.index_cache import IndexCache
from ctxscope.agents.jsonl import ByteRange, JsonLines
from ctxscope.model.session import Progress, no_progress
from ctxscope.wire.json_values import Json, as_object, as_text

_BEFORE_THE_FILE = -(1 << 50)
"""Adding this to the offsets of a parent's records puts them ahead of the fork's own."""


class IndexedFile:
    """This keeps a file's index up to date."""

    def __init__(
        self, path: Path, progress: Progress, *, follows_fork: bool = True, start: int = 0
    ) -> None:
        """A caller that wants only a fork's own figures need not read its parent's history."""
        self.path = path
        self.start = start
        """The records before this offset are left out."""
        self._progress = progress
        self._follows_fork = follows_fork and locations.is_subagent_file(path)
        self._start()
        self._scan()

    def refresh(self) -> bool:
        if not self.file.changed():
            return False
        if not self.file.only_grew():
            self._start()
        self._scan()
        return True

    def _start(self) -> None:
        header = next(JsonLines(self.path).peek(), {}) if self._follows_fork else {}
        self._stored = None
        if header.get("type") == "fork-context-ref":
            self.file: JsonLines = ForkLines(self.path, header)
        elif self.start:
            self.file = JsonLines(self.path, scan_is_shallow=True)
            self.file.scanned = self.start
        else:
            self.file = JsonLines(self.path, scan_is_shallow=True)
            self._stored = IndexCache(self.file, "claude-code")
        self.index = Index(self._stored.load() if self._stored else None)

    def _scan(self) -> None:
        for span, record in self.file.scan(self._progress):
            self.index.add(span, record)
        if self._stored:
            self._stored.save(self.index.rows)


class ForkLines(JsonLines):
    """A fork subagent is sent its parent's history, and its file only names where that ends."""

    def __init__(self, path: Path, header: Json) -> None:
        super().__init__(path, scan_is_shallow=True)
        parent = locations.parent_log(path, as_text(header.get("parentSessionId")))
        self._parent = JsonLines(parent, scan_is_shallow=True) if parent else None
        self._last_inherited = as_text(header.get("parentLastUuid"))
        self._has_history = False
        self._is_linked = False

    def scan(self, progress: Progress = no_progress) -> Iterator[tuple[ByteRange, Json]]:
        if self._parent and not self._parent.scanned:
            yield from self._inherited(self._parent, progress)
        for span, record in super().scan(progress):
            if "uuid" in record and not self._is_linked:
                record["parentUuid"] = record.get("parentUuid") or self._last_inherited
                self._is_linked = True
            yield span, record

    def _inherited(self, parent: JsonLines, progress: Progress) -> Iterator[tuple[ByteRange, Json]]:
        for (offset, length), record in parent.scan(progress):
            if "uuid" in record and record.get("type") != "progress":
                marks = {"isSidechain": True, "forkedFrom": {}}
                yield (offset + _BEFORE_THE_FILE, length), record | marks
            if record.get("uuid") == self._last_inherited:
                self._has_history = True
                return

    def read(self, spans: Iterable[ByteRange]) -> list[Json]:
        spans = list(spans)
        inherited = [(offset - _BEFORE_THE_FILE, length) for offset, length in spans if offset < 0]
        earlier = iter(self._parent.read(inherited) if self._parent else ())
        own = iter(super().read(span for span in spans if span[0] >= 0))
        return [next(earlier if offset < 0 else own) for offset, _ in spans]

    @property
    def warnings(self) -> list[str]:
        lacking = f"{self.path.name}: it forked from a session whose history was not found"
        return super().warnings + ([] if self._has_history else [lacking])


class ProgressLines(JsonLines):
    """Some clients copy a subagent's calls and results into `progress` records of the main log."""

    def __init__(self, path: Path, spans: Sequence[ByteRange]) -> None:
        super().__init__(path, scan_is_shallow=True)
        self._spans = spans

    def scan(self, progress: Progress = no_progress) -> Iterator[tuple[ByteRange, Json]]:
        previous = None
        seen = set()
        for span in self._spans:
            (record,) = self.read([span])
            if (uuid := as_text(record.get("uuid"))) and uuid not in seen:
                seen.add(uuid)
                yield span, record | {"parentUuid": previous}
                previous = uuid

    def read(self, spans: Iterable[ByteRange]) -> list[Json]:
        return list(map(_unwrapped, super().read(spans)))


def _unwrapped(progress: Json) -> Json:
    data = as_object(progress.get("data"))
    shared = {
        key: progress.get(key) for key in ("uuid", "cwd", "version", "gitBranch", "timestamp")
    }
    inner = as_object(data.get("message"))
    return {**shared, **inner, "isSidechain": True, "subagentTask": data.get("prompt")}
