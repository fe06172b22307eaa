"""Claude Code, as the rest of ctxscope sees it."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.claude_code import events, models, store
from ctxscope.agents.planning import Plan
from ctxscope.agents.protocol import Agent, Log, StoredLog
from ctxscope.model.session import Progress
from ctxscope.wire.values import Json, as_text
from ctxscope.workspace.tree import Tree

_OWN_RECORD_TYPES = ("queue-operation", "file-history-snapshot", "api-request", "permission-mode")


class _Logs:
    def log_folder(self) -> Path:
        return store.log_folder()

    def stored_logs(self) -> Iterator[StoredLog]:
        return store.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return as_text(store.first_record(log).get("cwd")) or None

    def recognises(self, record: Json) -> bool:
        is_linked = "parentUuid" in record or "leafUuid" in record
        return is_linked or record.get("type") in _OWN_RECORD_TYPES

    def open(self, log: Path, thread: str | None, progress: Progress) -> Log:
        from ctxscope.agents.claude_code.log import ClaudeLog

        return ClaudeLog(log, thread, progress)


class _Planner:
    default_model = models.DEFAULT_MODEL

    def is_set_up(self, tree: Tree, directory: Path) -> bool:
        return tree.has_on_the_way(directory, "CLAUDE.md", ".claude")

    def plan(self, tree: Tree, directory: Path, model: str) -> Plan:
        from ctxscope.agents.claude_code.planning.plan import ClaudePlan

        return ClaudePlan(tree, directory, model)


CLAUDE_CODE = Agent("claude-code", _Logs(), _Planner(), events.read)
