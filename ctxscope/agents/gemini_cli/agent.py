"""Gemini CLI, as the rest of ctxscope sees it."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.gemini_cli import store
from ctxscope.agents.planning import Plan
from ctxscope.agents.protocol import Agent, Log, StoredLog
from ctxscope.model.session import Progress
from ctxscope.wire.values import Json
from ctxscope.workspace.tree import Tree


class _Logs:
    def log_folder(self) -> Path:
        return store.log_folder()

    def stored_logs(self) -> Iterator[StoredLog]:
        return store.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return store.project_root(log)

    def recognises(self, record: Json) -> bool:
        return "projectHash" in record or "$set" in record or record.get("type") == "gemini"

    def open(self, log: Path, thread: str | None, progress: Progress) -> Log:
        from ctxscope.agents.gemini_cli.log import GeminiLog

        return GeminiLog(log, thread, progress)


class _Planner:
    default_model = "gemini-3.1-pro-preview"

    def is_set_up(self, tree: Tree, directory: Path) -> bool:
        return tree.has_on_the_way(directory, "GEMINI.md", ".gemini")

    def plan(self, tree: Tree, directory: Path, model: str) -> Plan:
        from ctxscope.agents.gemini_cli.planning.plan import GeminiPlan

        return GeminiPlan(tree, directory, model)


GEMINI_CLI = Agent("gemini-cli", _Logs(), _Planner())
