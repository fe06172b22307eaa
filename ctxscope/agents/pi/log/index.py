"""This module notes where each entry of a log is, and how the entries form a tree.

The index is stored in the cache, so it keeps no conversation text.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import chain

from ctxscope.agents.jsonl import ByteRange
from ctxscope.agents.pi.models import ModelName
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import (
    Json,
    as_count,
    as_object,
    as_objects,
    as_text,
    as_time,
    as_usage_count,
)

_SPOKEN = (
    "user", "assistant", "toolResult", "bashExecution", "custom_message", "branch_summary",
)  # fmt: skip
_READ_AGAIN = (*_SPOKEN, "system", "compaction", "context_edit")
_NEVER_SENT = ("model_change", "thinking_level_change", "usage", "custom", "label", "session_info")
_ALIASES = dict.fromkeys(("custom", "hookMessage"), "custom_message")
_FAILURES = ("error", "aborted")
_shared_name = lru_cache(ModelName)
"""One object is stored, and loaded, once."""


@dataclass(slots=True, eq=False)
class Entry:
    key: str
    kind: str
    """This is a message's role, or else the entry's type."""
    position: int
    span: ByteRange
    parent: "Entry | None"
    time: datetime | None
    target: "Entry | None" = None
    """A compaction keeps the entries from this one on, and an edit changes this one."""
    model: ModelName | None = None
    """This and the next four hold the latest of their kind on the way here from the root."""
    system: "Entry | None" = None
    compaction: "Entry | None" = None
    gap: "Entry | None" = None
    """The log lacks this entry's parent."""
    spoken: "Entry | None" = None
    declares: bool = False
    """This entry holds a system message."""
    has_opening: bool = False
    """The context starts with a system message. A session begun before 0.86 gets one only later."""
    is_a_request: bool = False
    is_sent_back: bool = False
    """This reply says something, and did not fail, so later requests carry it."""

    @property
    def can_be_sent(self) -> bool:
        return self.kind in _READ_AGAIN

    def ancestors(self) -> Iterator["Entry"]:
        entry = self.parent
        while entry:
            yield entry
            entry = entry.parent


@dataclass(slots=True, eq=False)
class Charge:
    """This is one pass of a model: for a reply, a summary or a tool, or to keep a cache warm."""

    entry: Entry
    name: ModelName
    served_by: str
    usage: Json
    id: str
    size: int


class Index:
    def __init__(self) -> None:
        # Entries link only backwards, so pickling them first and in order never recurses deeply.
        self._by_position: dict[int, Entry] = {}
        self._by_id: dict[str, Entry] = {}
        self._newest_child: dict[Entry, Entry] = {}
        self.header_span: ByteRange | None = None
        self.title_span: ByteRange | None = None
        self.is_version_1 = False
        self.last: Entry | None = None
        self.charges: list[Charge] = []
        self.sizes_before: dict[Entry, int] = {}
        """The client took the context to be this large when it compacted."""
        self.unknown: Counter[str] = Counter()
        self._records = 0

    def descendants(self, entry: Entry) -> Iterator[Entry]:
        while child := self._newest_child.get(entry):
            yield child
            entry = child

    def add(self, span: ByteRange, record: Json) -> None:
        self._records += 1
        if record.get("type") == "session":
            if not self.header_span:
                self.header_span, self.is_version_1 = span, as_count(record.get("version")) < 2
            return
        message = message_of(record)
        entry = self.last = self._linked(span, record, self._kind(record))
        match entry.kind:
            case "system":
                entry.system, entry.declares = entry, True
                entry.has_opening = entry.has_opening or not (entry.spoken or entry.compaction)
            case "compaction":
                entry.system = entry.compaction = entry
                entry.declares = entry.has_opening = bool(as_object(record.get("systemMessage")))
                first = self._by_position.get(as_count(record.get("firstKeptEntryIndex")))
                entry.target = self._by_id.get(as_text(record.get("firstKeptEntryId")), first)
                self.sizes_before[entry] = as_count(record.get("tokensBefore"))
            case "context_edit":
                entry.target = self._by_id.get(as_text(record.get("targetId")))
            case "session_info":
                self.title_span = span
            case "assistant":
                entry.model = name_of(message)
                entry.is_sent_back = not has_failed(message) and any(
                    block.get("type") == "toolCall" or as_text(block.get("text")).strip()
                    for block in as_objects(message.get("content"))
                )
            case "model_change":
                entry.model = name_of(record)
        if entry.kind in _SPOKEN:
            entry.spoken = entry
        self._charge(entry, message)

    def _kind(self, record: Json) -> str:
        kind = as_text(record.get("type"))
        if kind == "message":
            role = as_text(message_of(record).get("role"))
            kind = _ALIASES.get(role, role) or kind
        if kind not in _READ_AGAIN and kind not in _NEVER_SENT:
            self.unknown[kind[:40] or "none"] += 1
        return kind

    def _linked(self, span: ByteRange, record: Json, kind: str) -> Entry:
        """Version 1 has no ids. There, and where a parent is lost, entries follow each other."""
        named = record.get("parentId", "")
        parent = None if named is None else self._by_id.get(as_text(named), self.last)
        id_ = as_text(record.get("id"))
        position = self._records - 1
        key = one_line(id_) if id_ and id_ not in self._by_id else f"entry-{position}"
        entry = Entry(key, kind, position, span, parent, as_time(record.get("timestamp")))
        if parent:
            self._newest_child[parent] = entry
            entry.model, entry.system, entry.spoken = parent.model, parent.system, parent.spoken
            entry.compaction, entry.gap = parent.compaction, parent.gap
            entry.has_opening = parent.has_opening
        if named and as_text(named) not in self._by_id:
            entry.gap = entry
        self._by_position[position] = entry
        if id_:
            self._by_id[id_] = entry
        return entry

    def _charge(self, entry: Entry, message: Json) -> None:
        """A request that failed before the provider reported its size is no turn."""
        usage = as_object(message.get("usage"))
        if not usage and entry.kind != "assistant":
            return
        name = name_of(message) if "model" in message or not entry.model else entry.model
        served_by = one_line(as_text(message.get("responseModel"))) or name.id
        id_ = one_line(as_text(message.get("responseId"))) or entry.key
        size = sum(as_usage_count(usage.get(key)) for key in ("input", "cacheRead", "cacheWrite"))
        if size or (entry.kind == "assistant" and not has_failed(message)):
            self.charges.append(Charge(entry, name, served_by, usage, id_, size))
            entry.is_a_request = entry.kind == "assistant"


def context_after(last: Entry | None) -> list[Entry]:
    """List the entries that make a request: the latest compaction, what it kept, and the rest."""
    if not last:
        return []
    compaction = last.compaction
    if not compaction:
        return [last, *last.ancestors()][::-1]
    first = compaction.target or compaction
    path = []
    for entry in chain([last], last.ancestors()):
        if entry.position < first.position:
            break
        path.append(entry)
    start = first if path[-1] is first else compaction
    kept = (
        entry
        for entry in reversed(path)
        if entry.position > compaction.position
        or (entry.position >= start.position and entry.system is not entry)
    )
    return [compaction, *kept]


def message_of(record: Json) -> Json:
    return as_object(record.get("message")) if record.get("type") == "message" else record


def name_of(message: Json) -> ModelName:
    model = one_line(as_text(message.get("model") or message.get("modelId"))) or "unknown"
    return _shared_name(as_text(message.get("provider")), model, as_text(message.get("api")))


def has_failed(reply: Json) -> bool:
    return reply.get("stopReason") in _FAILURES
