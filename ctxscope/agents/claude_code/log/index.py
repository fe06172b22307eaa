"""The index notes where everything in a log is, in one pass. It keeps no conversation text.

Everything is held as plain rows, which are quick to make, to store and to load again. They become
named values only when they are looked at.
"""

import marshal
import sys
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from ctxscope.agents.jsonl import ByteRange
from ctxscope.model.lazy import LazyList, LazyMap
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import (
    Json,
    as_count,
    as_object,
    as_objects,
    as_text,
    as_texts,
    as_usage_count,
)

SYNTHETIC_MODEL = "<synthetic>"
TITLE_KEYS = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
"""These records name a session, the best first. Each value is the key that holds the name."""

_NEVER_SENT = frozenset(
    {
        "agent-color", "agent-name", "agent-setting", "atis-latch", "attribution-snapshot",
        "api-request-route", "bridge-session", "call-started", "file-history-snapshot",
        "fork-context-ref", "last-prompt", "mode", "permission-mode", "pr-link", "relocated",
        "system", "tag", "tools-used", "worktree-state",
    }
)  # fmt: skip


_CONTEXT_REPORT_OPENINGS = ("<local-command-stdout>", "## Context Usage")
_EXPLANATORY_MARK = "★ Insight ─"
"""The Explanatory output style has the model write this."""


class RecordRole(IntEnum):
    """A role says what a record is to a request. Those from `SUMMARY` on end a chain slice."""

    UNSENT = 0
    PROMPT = 1
    META = 2
    RESULT = 3
    ATTACHMENT = 4
    SYNTHETIC_REPLY = 5
    CLEARING = 6
    SUMMARY = 7
    BOUNDARY = 8
    REPLY = 9


_ROLES = tuple(RecordRole)

_RESULT = int(RecordRole.RESULT)
_REPLY = int(RecordRole.REPLY)
_ENDS_A_SLICE = int(RecordRole.SUMMARY)


Row = tuple[Any, ...]
"""A row holds the fields of a `Node` or a `Reply`. A reply's nodes are given by position."""


class Node(NamedTuple):
    span: ByteRange
    uuid: str
    parent: str
    role: RecordRole
    sidechain: bool
    link: str
    """This is a reply's key, or the record that a compaction boundary follows."""


class Reply(NamedTuple):
    """A reply is one answer of the model, which the client writes as one record for each block."""

    nodes: list[Node]
    model: str
    requested_model: str
    time: str
    version: str
    request: str
    inherited: bool
    """The reply was copied from the session that this one was forked from."""
    request_id: str
    packed_usage: bytes
    size: int
    finished: bool
    """Without a stop reason, the output figure is a placeholder from mid-stream."""
    calls_tools: bool
    follows: str
    """This is the id of the previous reply, if the chain is whole and was written in order."""

    @property
    def usage(self) -> Json:
        return as_object(marshal.loads(self.packed_usage)) if self.packed_usage else {}


_UUID = Node._fields.index("uuid")
_LINK = Node._fields.index("link")
_REQUEST_ID = Reply._fields.index("request_id")
_USAGE = Reply._fields.index("packed_usage")


class CompactionRow(NamedTuple):
    offset: int
    sidechain: bool
    automatic_at: int
    """An automatic compaction began at this size. It is 0 for any other."""
    time: str


class LedgerEntry(NamedTuple):
    """The client writes an entry in its ledger for each request that it sends."""

    span: ByteRange
    id: str
    base: str
    keep: int
    tail: tuple[str, ...]
    shape: str
    model: str
    long_context: bool
    time: str
    version: str
    sidechain: bool
    nodes_before: int


class Index:
    def __init__(self, stored: Sequence[Any] | None = None) -> None:
        """`stored` is what `rows` gave."""
        rows = stored or ([], {}, {}, {}, {}, [], [], {}, [], {}, {}, [], {}, {}, [], [], [])
        self.node_rows: list[Row] = rows[0]
        self.reply_rows: dict[str, Row] = rows[1]
        self.request_rows: dict[str, Row] = rows[2]
        self.shapes: dict[str, ByteRange] = rows[3]
        self.blobs: dict[str, ByteRange] = rows[4]
        self.snapshots: list[tuple[ByteRange, bool]] = rows[5]
        """Each item locates a copy of the system prompt, and says whether it holds the tools too.
        """
        self.loaded_tools: list[ByteRange] = rows[6]
        self.latest: dict[str, ByteRange] = rows[7]
        """This locates the last of each title, of `cost-state`, and of the Explanatory mark."""
        self.context_reports: list[ByteRange] = rows[8]
        self.unknown: Counter[str] = Counter(rows[9])
        self.reused_ids: dict[str, int] = rows[10]
        """Later replies have had these message ids, this many times."""
        self.compaction_rows: list[Row] = rows[11]
        self.subagent_progress: dict[str, list[ByteRange]] = rows[12]
        self.own_hook_runs: Counter[str] = Counter(rows[13])
        """This counts the records of ctxscope's hook, by their type."""
        self.queue: list[ByteRange] = rows[14]
        """These messages wait for the model to finish what it is doing."""
        self.delivered: list[tuple[ByteRange, ByteRange]] = rows[15]
        """Each pair locates the record that took a message from the queue, and that message."""
        self.typed_offsets: list[int] = rows[16]
        """Only the records that start here can give the model something that the user typed."""
        self.positions = {row[_UUID]: position for position, row in enumerate(self.node_rows)}
        self.nodes = LazyList(self.node_rows, _node)
        self.by_uuid = LazyMap(self.positions, self.nodes.__getitem__)
        self.replies = LazyMap(self.reply_rows, self._reply)
        self.requests = LazyMap(self.request_rows, LedgerEntry._make)

    def rows(self) -> Sequence[Any]:
        return (
            self.node_rows, self.reply_rows, self.request_rows, self.shapes, self.blobs,
            self.snapshots, self.loaded_tools, self.latest, self.context_reports,
            dict(self.unknown), self.reused_ids, self.compaction_rows, self.subagent_progress,
            dict(self.own_hook_runs), self.queue, self.delivered, self.typed_offsets,
        )  # fmt: skip

    def add(self, span: ByteRange, record: Json) -> None:
        kind = as_text(record.get("type"))
        uuid = as_text(record.get("uuid"))
        if uuid and uuid not in self.positions:
            self._add_node(span, uuid, kind, record)
        if kind in ("user", "assistant", "attachment"):
            if not uuid:
                self.unknown[f"{kind} without a uuid"] += 1
        else:
            self._add_bookkeeping(span, kind, record)

    def _add_bookkeeping(self, span: ByteRange, kind: str, record: Json) -> None:
        if kind == "progress":
            self._add_progress(span, record)
        elif kind == "queue-operation":
            self._add_queue_operation(span, record.get("operation"))
        elif kind == "api-request":
            self._add_request(span, record)
        elif kind == "api-request-blob":
            self.blobs[as_text(record.get("hash"))] = span
        elif kind == "api-request-shape":
            self.shapes[as_text(record.get("shapeHash"))] = span
        elif kind in TITLE_KEYS or kind == "cost-state":
            self.latest[kind] = span
        elif kind not in _NEVER_SENT:
            self.unknown[kind[:40] or "untyped"] += 1

    @property
    def output_style(self) -> str | None:
        """Return the style that the replies look as if they were written in."""
        return "Explanatory" if _EXPLANATORY_MARK in self.latest else None

    def _add_queue_operation(self, span: ByteRange, operation: object) -> None:
        """`remove` hands a message to the model in mid-task. `dequeue` makes a prompt of it."""
        if operation == "enqueue":
            self.queue.append(span)
        elif operation == "popAll":
            self.queue.clear()
        elif self.queue:
            message = self.queue.pop(0)
            if operation == "remove":
                self.delivered.append((span, message))
                self.typed_offsets.append(span[0])

    def _add_progress(self, span: ByteRange, record: Json) -> None:
        data = as_object(record.get("data"))
        if data.get("type") == "agent_progress":
            subagent = as_text(data.get("agentId") or record.get("parentToolUseID"))
            self.subagent_progress.setdefault(subagent, []).append(span)

    def _reply(self, row: Row) -> Reply:
        positions, *fields = row
        return Reply([self.nodes[position] for position in positions], *fields)

    def _add_node(self, span: ByteRange, uuid: str, kind: str, record: Json) -> None:
        role = _role(kind, record)
        link = ""
        if role == _REPLY:
            id_ = as_text(record["message"].get("id")) or as_text(record.get("requestId")) or uuid
            link = self._add_reply(span, id_, record)
        elif role != _RESULT:
            link = self._note(span, role, record)
        if _may_hold_typed_text(role, record):
            self.typed_offsets.append(span[0])
        rows = self.node_rows
        parent = as_text(record.get("parentUuid"))
        if rows and parent == rows[-1][_UUID]:
            parent = rows[-1][_UUID]  # One object is stored, and loaded, once.
        self.positions[uuid] = len(rows)
        rows.append((span, uuid, parent, role, record.get("isSidechain") is True, link))

    def _add_reply(self, span: ByteRange, id_: str, record: Json) -> str:
        """Add one record of a reply. Return its key, which is its id unless that is reused."""
        message = record["message"]
        usage = as_object(message.get("usage"))
        new_size = anthropic.size(usage)
        key = f"{id_}~{self.reused_ids[id_]}" if id_ in self.reused_ids else id_
        row = self.reply_rows.get(key)
        if row is not None and self._is_another_request(key, row, record, new_size):
            self.reused_ids[id_] = self.reused_ids.get(id_, 0) + 1
            key = f"{id_}~{self.reused_ids[id_]}"
            row = None
        if row is None:
            row = _new_reply_row(record, self._previous_reply_id(as_text(record.get("parentUuid"))))
        positions = row[0]
        positions.append(len(self.node_rows))
        packed, size, finished, calls_tools, follows = row[_USAGE:]
        if not size or _updates(usage, new_size, packed, size):
            packed = marshal.dumps(usage) if usage else packed
            size = new_size
            finished = bool(message.get("stop_reason"))
        for block in as_objects(message.get("content")):
            if block.get("type") == "tool_use":
                calls_tools = True
            elif _EXPLANATORY_MARK in as_text(block.get("text")):
                self.latest[_EXPLANATORY_MARK] = span
        self.reply_rows[key] = (*row[:_USAGE], packed, size, finished, calls_tools, follows)
        return key

    def _is_another_request(self, key: str, row: Row, record: Json, size: int) -> bool:
        """A tool's result can also be written between two blocks of one reply."""
        parent = self.positions.get(as_text(record.get("parentUuid")))
        if parent is not None and self.node_rows[parent][_LINK] == key:
            return False
        request_id = as_text(record.get("requestId"))
        if request_id and row[_REQUEST_ID] and request_id != row[_REQUEST_ID]:
            return True
        _, earlier_size, finished, _, _ = row[_USAGE:]
        return bool(size and earlier_size and size != earlier_size and (finished or not request_id))

    def _previous_reply_id(self, parent: str) -> str:
        position = len(self.node_rows)
        while (earlier := self.positions.get(parent, position)) < position:
            _, _, parent, role, _, link = self.node_rows[earlier]
            if role >= _ENDS_A_SLICE:
                return link if role == _REPLY else ""
            position = earlier
        return ""

    def _note(self, span: ByteRange, role: int, record: Json) -> str:
        """Note what a record says about the session, and return its link."""
        attached = as_object(record.get("attachment"))
        if attached.get("type") == "prompt_snapshot":
            self.snapshots.append((span, "tools" in attached))
        elif attached.get("type") == "deferred_tools_record":
            self.loaded_tools.append(span)
        elif "ctxscope" in as_text(attached.get("command")):
            self.own_hook_runs[as_text(attached.get("type"))] += 1
        elif role in (RecordRole.SUMMARY, RecordRole.BOUNDARY):
            self.compaction_rows.append(tuple(_compaction_row(span, record)))
        elif _is_context_report(record):
            self.context_reports.append(span)
        return as_text(record.get("logicalParentUuid")) if role == RecordRole.BOUNDARY else ""

    def _add_request(self, span: ByteRange, record: Json) -> None:
        params = as_object(record.get("params"))
        request = LedgerEntry(
            span=span,
            id=as_text(record.get("id")),
            base=as_text(record.get("base")),
            keep=as_count(record.get("keep")),
            tail=tuple(as_texts(record.get("tail"))),
            shape=_interned(record.get("shapeHash")),
            model=_interned(params.get("model")),
            long_context=any(b.startswith("context-1m") for b in as_texts(params.get("betas"))),
            time=as_text(record.get("timestamp")),
            version=_interned(record.get("version")),
            sidechain="agentId" in record,
            nodes_before=len(self.node_rows),
        )
        if (thread := as_text(as_object(record.get("thread")).get("type"))) not in ("", "none"):
            self.unknown[f"api-request with thread {thread[:20]}"] += 1
        self.request_rows.setdefault(request.id, tuple(request))


def _node(row: Row) -> Node:
    span, uuid, parent, role, sidechain, link = row
    return Node(span, uuid, parent, _ROLES[role], sidechain, link)


def _updates(usage: Json, size: int, earlier: bytes, earlier_size: int) -> bool:
    """A later record of a reply has its final figures, unless they are zeroed or garbled."""
    if not size or (size < earlier_size and not usage.get("iterations")):
        return False
    earlier_output = as_usage_count(marshal.loads(earlier).get("output_tokens"))
    return as_usage_count(usage.get("output_tokens")) >= earlier_output


def _compaction_row(span: ByteRange, record: Json) -> CompactionRow:
    metadata = as_object(record.get("compactMetadata"))
    size = as_count(metadata.get("preTokens")) if metadata.get("trigger") == "auto" else 0
    is_sidechain = record.get("isSidechain") is True
    return CompactionRow(span[0], is_sidechain, size, as_text(record.get("timestamp")))


def _is_context_report(record: Json) -> bool:
    text = as_text(record.get("content") or as_object(record.get("message")).get("content"))
    is_printed = text.startswith(_CONTEXT_REPORT_OPENINGS) and "Context Usage" in text[:2000]
    return is_printed or "contextUsage" in record


def _interned(value: object) -> str:
    return sys.intern(as_text(value))


def _new_reply_row(record: Json, follows: str) -> Row:
    session = record.get("sessionId")
    inherited = (record.get("requestSessionId") or session) != session or "forkedFrom" in record
    return (
        [], _interned(record["message"].get("model")), _interned(record.get("requestedModel")),
        as_text(record.get("timestamp")), _interned(record.get("version")),
        as_text(record.get("requestRef")), inherited, as_text(record.get("requestId")),
        b"", 0, False, False, follows,
    )  # fmt: skip


def _role(kind: str, record: Json) -> int:
    message = as_object(record.get("message"))
    if kind == "assistant" and message and not record.get("isApiErrorMessage"):
        return (
            RecordRole.SYNTHETIC_REPLY.value if message.get("model") == SYNTHETIC_MODEL else _REPLY
        )
    if kind == "user" and _holds(message, "tool_result"):
        return _RESULT
    return _rarer_role(kind, record).value


def _rarer_role(kind: str, record: Json) -> RecordRole:
    if kind == "user":
        if record.get("isCompactSummary"):
            return RecordRole.SUMMARY
        return RecordRole.META if record.get("isMeta") else RecordRole.PROMPT
    if kind == "attachment":
        return RecordRole.ATTACHMENT
    if kind == "system" and record.get("subtype") == "compact_boundary":
        return RecordRole.BOUNDARY
    if kind == "system" and record.get("subtype") == "microcompact_boundary":
        return RecordRole.CLEARING
    if kind == "system" and record.get("subtype") == "local_command":
        return RecordRole.UNSENT if record.get("isDisplayOnly") else RecordRole.PROMPT
    return RecordRole.UNSENT


def _may_hold_typed_text(role: int, record: Json) -> bool:
    """The user also types while the agent works, and to say why a call is refused."""
    if role == _REPLY:
        return False
    if role == _RESULT:
        blocks = as_objects(record["message"]["content"])
        return any(block.get("is_error") or block.get("type") == "text" for block in blocks)
    if role == RecordRole.ATTACHMENT:
        return as_object(record.get("attachment")).get("type") == "queued_command"
    return role in (RecordRole.PROMPT, RecordRole.META)


def _holds(message: Json, block_type: str) -> bool:
    content = message.get("content")
    for block in content if isinstance(content, list) else ():
        if isinstance(block, dict) and block.get("type") == block_type:
            return True
    return False
