"""One pass over a log that notes where everything is. It keeps no conversation text."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ctxscope.agents.jsonl import Span
from ctxscope.wire.values import Json, as_count, as_list, as_object, as_text, as_texts

SYNTHETIC_MODEL = "<synthetic>"
TITLE_KEYS = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
"""The records that name a session, best first, and the key that holds the name."""

_NEVER_SENT = frozenset(
    {
        "agent-color", "agent-name", "agent-setting", "atis-latch", "attribution-snapshot",
        "cost-state", "file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link",
        "progress", "queue-operation", "system", "tag", "tools-used", "worktree-state",
    }
)  # fmt: skip


class Role(Enum):
    """What a record on the chain is to a request."""

    REPLY = auto()
    SYNTHETIC_REPLY = auto()
    PROMPT = auto()
    META = auto()
    RESULT = auto()
    ATTACHMENT = auto()
    SUMMARY = auto()
    BOUNDARY = auto()
    UNSENT = auto()


class Node(NamedTuple):
    span: Span
    uuid: str
    parent: str
    role: Role
    sidechain: bool
    link: str = ""
    """For a reply its message id; for a compaction boundary, the record it follows."""


@dataclass(slots=True)
class Reply:
    """One answer of the model, which the client writes as one record for each block."""

    nodes: list[Node]
    model: str
    requested_model: str
    time: str
    version: str
    request: str
    inherited: bool
    """Copied from the session that this one was forked from."""
    usage: Json = field(default_factory=dict)
    finished: bool = False
    """Without a stop reason, the output figure is a placeholder from mid-stream."""
    calls_tools: bool = False


class Request(NamedTuple):
    """An entry of the request ledger."""

    span: Span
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
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.by_uuid: dict[str, Node] = {}
        self.replies: dict[str, Reply] = {}
        self.requests: dict[str, Request] = {}
        self.shapes: dict[str, Span] = {}
        self.blobs: dict[str, Span] = {}
        self.snapshots: list[tuple[Span, bool]] = []
        """Copies of the system prompt, and whether each also holds the tools."""
        self.loaded_tools: list[Span] = []
        self.titles: dict[str, Span] = {}
        self.windows: dict[str, int] = {}
        """Window sizes that the client's own `/context` reported, by model."""
        self.unknown: Counter[str] = Counter()

    def add(self, span: Span, record: Json) -> None:
        kind = as_text(record.get("type"))
        uuid = as_text(record.get("uuid"))
        if uuid and uuid not in self.by_uuid:
            self._add_node(span, uuid, kind, record)
        if kind in ("user", "assistant", "attachment"):
            if not uuid:
                self.unknown[f"{kind} without a uuid"] += 1
        elif kind == "api-request":
            self._add_request(span, record)
        elif kind == "api-request-blob":
            self.blobs[as_text(record.get("hash"))] = span
        elif kind == "api-request-shape":
            self.shapes[as_text(record.get("shapeHash"))] = span
        elif kind in TITLE_KEYS:
            self.titles[kind] = span
        elif kind not in _NEVER_SENT:
            self.unknown[kind or "untyped"] += 1

    def _add_node(self, span: Span, uuid: str, kind: str, record: Json) -> None:
        role, link = _role(kind, record), ""
        if role is Role.REPLY:
            link = as_text(record["message"].get("id")) or as_text(record.get("requestId")) or uuid
        elif role is Role.BOUNDARY:
            link = as_text(record.get("logicalParentUuid"))
        parent, sidechain = as_text(record.get("parentUuid")), record.get("isSidechain") is True
        node = self.by_uuid[uuid] = Node(span, uuid, parent, role, sidechain, link)
        self.nodes.append(node)
        if role is Role.REPLY:
            self._add_reply(node, record)
        elif role is Role.ATTACHMENT:
            self._add_attachment(span, as_object(record.get("attachment")))
        elif usage := as_object(record.get("contextUsage")):
            self.windows[as_text(usage.get("model"))] = as_count(usage.get("raw_max_tokens"))

    def _add_reply(self, node: Node, record: Json) -> None:
        message = record["message"]
        reply = self.replies.get(node.link)
        if reply is None:
            asked_in = record.get("requestSessionId") or record.get("sessionId")
            reply = self.replies[node.link] = Reply(
                nodes=[],
                model=as_text(message.get("model")),
                requested_model=as_text(record.get("requestedModel")),
                time=as_text(record.get("timestamp")),
                version=as_text(record.get("version")),
                request=as_text(record.get("requestRef")),
                inherited=asked_in != record.get("sessionId") or "forkedFrom" in record,
            )
        reply.nodes.append(node)
        reply.usage = as_object(message.get("usage")) or reply.usage
        reply.finished = bool(message.get("stop_reason"))
        reply.calls_tools = reply.calls_tools or _holds(message, "tool_use")

    def _add_attachment(self, span: Span, attachment: Json) -> None:
        if attachment.get("type") == "prompt_snapshot":
            self.snapshots.append((span, "tools" in attachment))
        elif attachment.get("type") == "deferred_tools_record":
            self.loaded_tools.append(span)

    def _add_request(self, span: Span, record: Json) -> None:
        params = as_object(record.get("params"))
        request = Request(
            span=span,
            id=as_text(record.get("id")),
            base=as_text(record.get("base")),
            keep=as_count(record.get("keep")),
            tail=tuple(as_texts(record.get("tail"))),
            shape=as_text(record.get("shapeHash")),
            model=as_text(params.get("model")),
            long_context=any(b.startswith("context-1m") for b in as_texts(params.get("betas"))),
            time=as_text(record.get("timestamp")),
            version=as_text(record.get("version")),
            sidechain="agentId" in record,
            nodes_before=len(self.nodes),
        )
        self.requests.setdefault(request.id, request)


def _role(kind: str, record: Json) -> Role:
    message = as_object(record.get("message"))
    if kind == "assistant" and message and not record.get("isApiErrorMessage"):
        return Role.SYNTHETIC_REPLY if message.get("model") == SYNTHETIC_MODEL else Role.REPLY
    if kind == "user":
        if _holds(message, "tool_result"):
            return Role.RESULT
        if record.get("isCompactSummary"):
            return Role.SUMMARY
        return Role.META if record.get("isMeta") else Role.PROMPT
    if kind == "attachment":
        return Role.ATTACHMENT
    if kind == "system" and record.get("subtype") == "compact_boundary":
        return Role.BOUNDARY
    if kind == "system" and record.get("subtype") == "local_command":
        return Role.UNSENT if record.get("isDisplayOnly") else Role.PROMPT
    return Role.UNSENT


def _holds(message: Json, block_type: str) -> bool:
    content = as_list(message.get("content"))
    return any(isinstance(block, dict) and block.get("type") == block_type for block in content)
