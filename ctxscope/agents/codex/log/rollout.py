"""This module indexes a rollout, after the earlier files whose history it continues."""

from collections import Counter
from pathlib import Path

from ctxscope.agents.codex.log import locations
from ctxscope.agents.codex.log.index import Exchange, Index, Item
from ctxscope.agents.codex.truncation import OutputLimit
from ctxscope.agents.folder_memo import once_for_each_path
from ctxscope.agents.index_cache import IndexCache
from ctxscope.agents.jsonl import JsonLines, unknown_records
from ctxscope.cache import pickles
from ctxscope.model.session import Progress
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import Json, as_count, as_object, as_text

_INDEX_CLASSES = (Index, Exchange, Item, OutputLimit, Counter)


class Rollout:
    def __init__(self, path: Path, progress: Progress) -> None:
        self.index = Index()
        self.file = JsonLines(path)
        self.missing: str | None = None
        """This thread holds the start of the history, but its file was not found."""
        self._progress = progress
        self._earlier: list[JsonLines] = []
        self._inherit(path)
        self._note_copied_usage(path)
        self._stored: IndexCache | None = None
        # An index that rests on other files is not stored, since only this one is checked.
        if not (self._earlier or self.index.inherited_totals or self.missing):
            self._stored = IndexCache(self.file, "codex")
            self._load(self._stored)
        self.scan()

    def scan(self) -> None:
        for span, record in self.file.scan(self._progress):
            self.index.add(self.file, span, record)
        if self._stored:
            self._stored.save(self._packed)

    def read_meta(self) -> Json:
        span = self.index.meta_span
        return as_object(self.file.read([span])[0].get("payload")) if span else {}

    def _load(self, stored: IndexCache) -> None:
        if packed := stored.load():
            self.index = pickles.unpack(packed, _INDEX_CLASSES, stand_in=self.file)

    def _packed(self) -> bytes:
        return pickles.pack(self.index, left_out=JsonLines)

    @property
    def warnings(self) -> list[str]:
        name = self.file.path.name
        warnings = [warning for file in (*self._earlier, self.file) for warning in file.warnings]
        if self.missing:
            warnings.append(
                f"{name}: its history starts in thread {self.missing}, whose log was not found"
            )
        return warnings + unknown_records(name, self.index.unknown)

    def _inherit(self, path: Path) -> None:
        """A fork or a rewind copies nothing, and names a range of another file."""
        ends: dict[Path, int] = {}
        while base := as_object(locations.meta_of(path).get("history_base")):
            thread = as_text(base.get("thread_id"))
            found = locations.find(thread, path)
            if not found or found in ends or found.samefile(self.file.path):
                self.missing = one_line(thread) or "unknown"
                break
            path = found
            ends[found] = as_count(base.get("end_byte_offset"))
        for earlier, end in reversed(ends.items()):
            self._earlier.append(file := JsonLines(earlier))
            for span, record in file.scan(self._progress):
                if span[0] >= end:
                    break
                self.index.add(file, span, record, inherited=True)

    def _note_copied_usage(self, path: Path) -> None:
        """An older fork or subagent repeats its parent's records and usage, under new times."""
        meta = locations.meta_of(path)
        says_where = meta.get("history_base") or meta.get("subagent_history_start_ordinal")
        thread = as_text(meta.get("forked_from_id")) or locations.parent_of(meta)
        parent = locations.find(thread, path) if thread and not says_where else None
        if parent and not parent.samefile(path):
            self.index.inherited_totals = _usage_totals(parent)


@once_for_each_path
def _usage_totals(rollout: Path) -> set[tuple[int, int]]:
    index = Index()
    file = JsonLines(rollout)
    for span, record in file.scan():
        index.add(file, span, record)
    return index.totals
