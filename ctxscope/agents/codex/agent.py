"""Codex, as the rest of ctxscope sees it."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.codex import settings, store
from ctxscope.agents.planning import Plan
from ctxscope.agents.protocol import Agent, Log, StoredLog
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress
from ctxscope.wire.values import Json, as_text
from ctxscope.workspace.tree import Tree

_OWN_RECORD_TYPES = ("session_meta", "response_item", "turn_context")


class _Logs:
    def log_folder(self) -> Path:
        return settings.home() / "sessions"

    def stored_logs(self) -> Iterator[StoredLog]:
        return store.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return as_text(store.meta_of(log).get("cwd")) or None

    def recognises(self, record: Json) -> bool:
        return record.get("type") in _OWN_RECORD_TYPES and "payload" in record

    def open(self, log: Path, thread: str | None, progress: Progress) -> Log:
        from ctxscope.agents.codex.log import CodexLog

        if thread is not None:
            raise CtxscopeError(f"{log} holds one session, so it has no {thread!r}")
        return CodexLog(log, progress)


class _Planner:
    default_model = settings.DEFAULT_MODEL

    def is_set_up(self, tree: Tree, directory: Path) -> bool:
        """AGENTS.md alone does not tell, as other agents read it too."""
        return tree.has_on_the_way(directory, ".codex", "AGENTS.override.md")

    def plan(self, tree: Tree, directory: Path, model: str) -> Plan:
        from ctxscope.agents.codex.plan import CodexPlan

        return CodexPlan(tree, directory, model)


CODEX = Agent("codex", _Logs(), _Planner())
