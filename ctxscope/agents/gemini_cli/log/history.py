"""This module folds an edit log into the list of messages that stood before each reply."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from ctxscope.agents.gemini_cli.log import patches
from ctxscope.agents.gemini_cli.log.entries import SUMMARY_KEY, LoggedMessage, logged_message
from ctxscope.model.text import one_line
from ctxscope.wire.gemini import parts_of
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_usage_count

_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
"""The client writes this reply itself, after a summary and nowhere else."""


@dataclass(slots=True)
class Exchange:
    """This is a request and its reply. Exchanges share a list for as long as it only grows."""

    number: int
    parent: "Exchange | None"
    entries: list[LoggedMessage]
    length: int
    reply: LoggedMessage
    metadata: Json
    """This holds the reply's time, model and usage."""

    @property
    def sent(self) -> list[LoggedMessage]:
        return self.entries[: self.length]

    @property
    def summary(self) -> str | None:
        return _summary_of(self.entries, self.length)

    @property
    def compacted(self) -> bool:
        return bool(self.parent and self.summary not in (None, self.parent.summary))


class History:
    def __init__(self) -> None:
        self.info: Json = {}
        self.exchanges: list[Exchange] = []
        self.calls: dict[str, Json] = {}
        self.unknown: Counter[str] = Counter()
        self._records_by_id: dict[str, Json] = {}
        """This is the client's own list of messages, which a `$patch` edits."""
        self._entries: list[LoggedMessage] = []
        self._places: dict[str, int] = {}
        self._keys: dict[str, str] = {}
        self._latest: dict[str, LoggedMessage] = {}
        self._replies: dict[str, Exchange] = {}
        self._records = 0

    def add(self, record: Json) -> None:
        if "$rewindTo" in record:
            # The client empties the list if it does not find the message.
            self._start_list(self._entries[: self._places.get(self._key(record["$rewindTo"]), 0)])
            self._records_by_id = patches.rewound(self._records_by_id, as_text(record["$rewindTo"]))
        elif "$patch" in record:
            self._set(
                {"messages": patches.applied(self._records_by_id, as_object(record["$patch"]))}
            )
        elif "$set" in record or "sessionId" in record:
            self._set(as_object(record.get("$set", record)))
        elif "type" in record:
            self._records_by_id[as_text(record.get("id"))] = record
            self._put(record)
        else:
            self.unknown[next(iter(record), "empty")[:40]] += 1

    @property
    def entries_after_compaction(self) -> list[LoggedMessage] | None:
        """Return the messages, if a compression has replaced them since the last request."""
        summary = _summary_of(self._entries, len(self._entries))
        is_new = self.exchanges and summary not in (None, self.exchanges[-1].summary)
        return self._entries if is_new else None

    def _set(self, fields: Json) -> None:
        started = self.info.get("startTime")
        self.info |= {name: value for name, value in fields.items() if name != "messages"}
        self.info["startTime"] = started or fields.get("startTime")
        if isinstance(fields.get("messages"), list):
            logged = as_objects(fields["messages"])
            self._records_by_id = {as_text(record.get("id")): record for record in logged}
            records = _context_apart(logged)
            self._recognise(records)
            self._start_list([])
            for record in records:
                self._put(record)

    def _recognise(self, records: list[Json]) -> None:
        """Clearing and compression give new ids to the messages that stay. They keep their keys."""
        last = self.exchanges[-1] if self.exchanges else None
        before = {entry.key: entry for entry in ([*last.sent, last.reply] if last else [])}
        new = []
        for record in records:
            id_ = one_line(as_text(record.get("id")))
            if not before.pop(self._keys.get(id_, id_), None) and id_:
                new.append(logged_message(record, id_))
        earlier = defaultdict(list)
        for entry in before.values():
            earlier[_identity(entry)].append(entry.key)
        for entry in reversed(new):
            if keys := earlier[_identity(entry)]:
                self._keys[entry.key] = keys.pop()
        for entry, following in pairwise(new[:3]):
            if following.text == _ACKNOWLEDGEMENT:
                self._keys.setdefault(entry.key, SUMMARY_KEY + entry.key)

    def _key(self, id_: object) -> str:
        self._records += 1
        name = one_line(as_text(id_)) or f"message-{self._records}"
        return self._keys.get(name, name)

    def _start_list(self, entries: list[LoggedMessage]) -> None:
        self._entries = entries
        self._places = {entry.key: at for at, entry in enumerate(entries)}

    def _put(self, record: Json) -> None:
        entry = self._shared(logged_message(record, self._key(record.get("id"))))
        place = self._places.setdefault(entry.key, len(self._entries))
        last = self.exchanges[-1] if self.exchanges else None
        if last and last.entries is self._entries and place < last.length:
            self._entries = list(self._entries)
        self._entries[place : place + 1] = [entry]
        if entry.role == "model":
            self._note_reply(record, entry, place)

    def _shared(self, entry: LoggedMessage) -> LoggedMessage:
        """The log repeats whole lists. One copy of each message is enough."""
        if self._latest.get(entry.key) != entry:
            self._latest[entry.key] = entry
            self.calls |= entry.calls
        return self._latest[entry.key]

    def _note_reply(self, record: Json, entry: LoggedMessage, place: int) -> None:
        """A reply is written again with its calls, and its usage must count once."""
        metadata = {
            name: record[name] for name in ("timestamp", "model", "tokens") if record.get(name)
        }
        if known := self._replies.get(entry.key):
            has_size = as_usage_count(as_object(known.metadata.get("tokens")).get("input"))
            known.metadata = metadata | known.metadata if has_size else known.metadata | metadata
            if known is self.exchanges[-1] and known.entries is self._entries:
                known.reply = entry
        elif "tokens" in metadata or ("model" in metadata and entry.text):
            number = len(self.exchanges) + 1
            parent = self._parent(place)
            self._replies[entry.key] = Exchange(
                number, parent, self._entries, place, entry, metadata
            )
            self.exchanges.append(self._replies[entry.key])

    def _parent(self, place: int) -> Exchange | None:
        for at in reversed(range(place)):
            if exchange := self._replies.get(self._entries[at].key):
                return exchange
        return self.exchanges[-1] if self.exchanges and _summary_of(self._entries, place) else None


def _context_apart(records: list[Json]) -> list[Json]:
    """Clearing logs the session context as one message with the prompt or summary after it."""
    parts = parts_of(records[0].get("content")) if records else []
    if len(parts) < 2 or not as_text(parts[0].get("text")).startswith("<session_context>"):
        return records
    after = records[0] | {"id": f"{as_text(records[0].get('id'))}-rest", "content": parts[1:]}
    return [records[0] | {"content": parts[:1]}, after, *records[1:]]


def _summary_of(entries: list[LoggedMessage], length: int) -> str | None:
    keys = (entry.key for entry in entries[: min(length, 2)])
    return next((key for key in keys if key.startswith(SUMMARY_KEY)), None)


def _identity(entry: LoggedMessage) -> tuple[str, ...]:
    """Return what stays the same when a message's results are cleared or cut short."""
    functions = (as_object(value) for part in entry.parts for value in part.values())
    return (entry.role, entry.text, *filter(None, (as_text(f.get("id")) for f in functions)))
