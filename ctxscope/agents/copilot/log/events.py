"""This module scans a log, and hands each event to the history of the agent that it is about."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.copilot.log.history import History
from ctxscope.agents.jsonl import JsonLines
from ctxscope.model.session import Progress
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text

MAIN = ""

_KNOWN_FAMILIES = (
    "abort", "assistant", "external_tool", "hook", "human_response", "mcp", "model", "permission",
    "subagent", "tool_search",
)  # fmt: skip
_KNOWN_EVENTS = {
    "session": (
        "start", "resume", "shutdown", "info", "warning", "error", "model_change", "mode_changed",
        "plan_changed", "permissions_changed", "context_changed", "context_cleared", "truncation",
        "compaction_start", "compaction_complete", "usage_record", "usage_checkpoint",
        "binary_asset", "task_complete", "workspace_file_changed", "auto_mode_resolved",
    ),
    "skill": ("invoked", "context_delivered"),
    "system": ("message", "notification"),
    "tool": ("user_requested", "execution_start", "execution_complete"),
    "user": ("message",),
}  # fmt: skip


class Subagent(NamedTuple):
    parent: str
    type: str
    label: str
    task: str


class Events:
    """A session and its subagents share one file, and so one scan."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self.path = path
        self._progress = progress
        self._start_over()
        self._scan()

    def refresh(self) -> bool:
        if not self.file.changed():
            return False
        if not self.file.only_grew():
            self._start_over()
        self._scan()
        return True

    def _start_over(self) -> None:
        self.file = JsonLines(self.path)
        self.start: Json = {}
        self.updated: object = None
        self.histories = {MAIN: History("", "")}
        self.subagents: dict[str, Subagent] = {}
        self.unknown: Counter[str] = Counter()
        self._skill_bodies: dict[str, str] = {}
        self._calls: dict[str, tuple[str, Json]] = {}
        self._started_by: dict[str, str] = {}

    def _scan(self) -> None:
        for _, event in self.file.scan(self._progress):
            self._add(event)

    def _add(self, event: Json) -> None:
        type_, data = as_text(event.get("type")), as_object(event.get("data"))
        self.updated = event.get("timestamp") or self.updated
        if type_.startswith("skill."):
            type_, data = type_.removesuffix("_ref"), self._with_skill_body(data)
        family, _, name = type_.partition(".")
        if family not in _KNOWN_FAMILIES and name not in _KNOWN_EVENTS.get(family, ()):
            self.unknown[type_ or "(none)"] += 1
        elif type_ == "session.start":
            self._begin(data)
        elif type_ == "subagent.started":
            self._start_subagent(one_line(as_text(event.get("agentId"))), data)
        elif type_ == "session.info" and data.get("infoType") == "fork":
            self._forget_copied_requests()
        else:
            thread = self._thread_of(event, data)
            for call in as_objects(data.get("toolRequests")):
                self._calls[as_text(call.get("toolCallId"))] = thread, call
            self._history(thread).add(type_, data, event.get("timestamp"))

    def _begin(self, data: Json) -> None:
        self.start = self.start or data
        main = self.histories[MAIN]
        main.version = as_text(data.get("copilotVersion"))
        main.model = as_text(data.get("selectedModel")) or main.model

    def _thread_of(self, event: Json, data: Json) -> str:
        """Older clients name a subagent only by the call that started it."""
        call = one_line(as_text(data.get("parentToolCallId")))
        return one_line(as_text(event.get("agentId"))) or self._started_by.get(call, call)

    def _history(self, thread: str) -> History:
        if thread not in self.histories:
            main = self.histories[MAIN]
            self.histories[thread] = History(main.version, main.model)
            self.subagents.setdefault(thread, Subagent(MAIN, "", thread, ""))
        return self.histories[thread]

    def _start_subagent(self, agent: str, data: Json) -> None:
        call_id = as_text(data.get("toolCallId"))
        thread = self._started_by[one_line(call_id)] = agent or one_line(call_id)
        parent, call = self._calls.get(call_id, (MAIN, {}))
        if thread == MAIN or thread in self.histories:
            return
        arguments = as_object(call.get("arguments"))
        type_ = one_line(as_text(data.get("agentName")))
        label = ": ".join(filter(None, (type_, one_line(as_text(arguments.get("description"))))))
        task = well_formed(as_text(arguments.get("prompt")))
        self.subagents[thread] = Subagent(parent, type_, label or thread, task)
        self._history(thread)

    def _with_skill_body(self, data: Json) -> Json:
        """The log holds each body once, and later events name it by its hash."""
        if body := well_formed(as_text(data.get("content"))):
            self._skill_bodies[f"sha256:{hashlib.sha256(body.encode()).hexdigest()}"] = body
            return data
        body = self._skill_bodies.get(as_text(data.get("contentId")), "")
        return data | {"content": as_text(data.get("prefix")) + body + as_text(data.get("suffix"))}

    def _forget_copied_requests(self) -> None:
        """Both sessions note a fork. In the copy, the usage so far names the other one."""
        requests = self.histories[MAIN].requests
        accounting = as_object(requests[-1].usage.get("accounting")) if requests else {}
        source = accounting.get("sourceSessionId")
        if source and source != self.start.get("sessionId"):
            for history in self.histories.values():
                history.forget_requests()
