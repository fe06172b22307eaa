"""This module presents Codex to the rest of ctxscope."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import Agent, Log, LogStore, StoredLog
from ctxscope.agents.codex import facts, settings
from ctxscope.agents.codex.log import locations
from ctxscope.agents.planning import Assumptions, Plan, Planner
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import Json, as_text
from ctxscope.workspace.tree import Tree

_OWN_RECORD_TYPES = ("session_meta", "response_item", "turn_context")


class _Logs(LogStore):
    def log_folder(self) -> Path:
        return settings.home() / "sessions"

    def stored_logs(self) -> Iterator[StoredLog]:
        return locations.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return as_text(locations.meta_of(log).get("cwd")) or None

    def recognises(self, record: Json) -> bool:
        return record.get("type") in _OWN_RECORD_TYPES and "payload" in record

    def open(self, log: Path, progress: Progress) -> Log:
        from ctxscope.agents.codex.log.reader import CodexLog

        return CodexLog(log, progress)

    def related_files(self, log: Path) -> Iterator[Path]:
        return locations.related_files(log)


class _Planner(Planner):
    marker_files = (".codex", "AGENTS.override.md")  # Other agents read AGENTS.md too.
    other_files = ("AGENTS.md", ".agents/skills")
    start_files = ("AGENTS.md", "AGENTS.override.md")
    default_model = facts.DEFAULT_MODEL

    def chosen_model(self, tree: Tree, directory: Path) -> str:
        return settings.Settings(tree, directory).model

    def plan(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> Plan:
        from ctxscope.agents.codex.planning.plan import CodexPlan

        return CodexPlan(tree, directory, model)


CODEX = Agent("codex", _Logs(), _Planner(), facts.PROFILE, newest_tested=facts.NEWEST_TESTED)
