"""This module presents Claude Code to the rest of ctxscope."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import Agent, Log, LogStore, StoredLog
from ctxscope.agents.claude_code import hook_input, models
from ctxscope.agents.claude_code.labels.forged_notices import find_forged_notice
from ctxscope.agents.claude_code.log import locations
from ctxscope.agents.planning import Plan, Planner
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import Json, as_text
from ctxscope.workspace.tree import Tree

_OWN_RECORD_TYPES = ("queue-operation", "file-history-snapshot", "api-request", "permission-mode")


class _Logs(LogStore):
    def log_folder(self) -> Path:
        return locations.log_folder()

    def stored_logs(self) -> Iterator[StoredLog]:
        return locations.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return as_text(locations.first_record(log).get("cwd")) or None

    def recognises(self, record: Json) -> bool:
        is_linked = "parentUuid" in record or "leafUuid" in record
        return is_linked or record.get("type") in _OWN_RECORD_TYPES

    def open(self, log: Path, progress: Progress) -> Log:
        from ctxscope.agents.claude_code.log.reader import ClaudeLog

        return ClaudeLog(log, None, progress)

    def open_thread(self, log: Path, thread: str, progress: Progress) -> Log:
        from ctxscope.agents.claude_code.log.reader import ClaudeLog

        return ClaudeLog(log, thread, progress)


class _Planner(Planner):
    marker_files = ("CLAUDE.md", ".claude")
    default_model = models.DEFAULT_MODEL

    def plan(self, tree: Tree, directory: Path, model: str) -> Plan:
        from ctxscope.agents.claude_code.planning.plan import ClaudePlan

        return ClaudePlan(tree, directory, model)


CLAUDE_CODE = Agent("claude-code", _Logs(), _Planner(), hook_input.read, find_forged_notice)
