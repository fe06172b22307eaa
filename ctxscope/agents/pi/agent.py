"""This module presents pi to the rest of ctxscope."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import Agent, Log, LogStore, StoredLog
from ctxscope.agents.pi import facts
from ctxscope.agents.pi.log import locations
from ctxscope.agents.planning import Assumptions, Plan, Planner
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.workspace.tree import Tree


class _Logs(LogStore):
    def log_folder(self) -> Path:
        return locations.log_folders()[0]

    def stored_logs(self) -> Iterator[StoredLog]:
        return locations.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return as_text(locations.header_of(log).get("cwd")) or None

    def recognises(self, record: Json) -> bool:
        if record.get("type") == "message":
            return "parentId" in record and "role" in as_object(record.get("message"))
        return record.get("type") == "session" and {"id", "cwd"} <= record.keys()

    def open(self, log: Path, progress: Progress) -> Log:
        from ctxscope.agents.pi.log.reader import PiLog

        return PiLog(log, progress)

    def related_files(self, log: Path) -> Iterator[Path]:
        return locations.related_files(log)


class _Planner(Planner):
    marker_files = (".pi",)
    start_files = facts.INSTRUCTION_FILES
    default_model = facts.DEFAULT_MODEL

    def chosen_model(self, tree: Tree, directory: Path) -> str:
        from ctxscope.agents.pi.settings import Settings

        return as_text(Settings(tree, directory).values.get("defaultModel")) or self.default_model

    def plan(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> Plan:
        from ctxscope.agents.pi.planning.plan import PiPlan

        return PiPlan(tree, directory, model)


PI = Agent("pi", _Logs(), _Planner(), facts.PROFILE, newest_tested=facts.NEWEST_TESTED)
