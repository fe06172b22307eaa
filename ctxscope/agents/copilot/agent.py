"""This module presents GitHub Copilot CLI to the rest of ctxscope."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import Agent, Log, LogStore, StoredLog
from ctxscope.agents.copilot import facts
from ctxscope.agents.copilot.log import locations
from ctxscope.agents.planning import Assumptions, Plan, Planner
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import Json
from ctxscope.workspace.tree import Tree

_OWN_EVENTS = ("session.start", "session.usage_record", "user.message", "assistant.message")


class _Logs(LogStore):
    def log_folder(self) -> Path:
        return locations.log_folder()

    def stored_logs(self) -> Iterator[StoredLog]:
        return locations.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return locations.directory_of(log)

    def recognises(self, record: Json) -> bool:
        return record.get("type") in _OWN_EVENTS and isinstance(record.get("data"), dict)

    def open(self, log: Path, progress: Progress) -> Log:
        from ctxscope.agents.copilot.log.reader import open_log

        return open_log(log, None, progress)

    def open_thread(self, log: Path, thread: str, progress: Progress) -> Log:
        from ctxscope.agents.copilot.log.reader import open_log

        return open_log(log, thread, progress)

    def related_files(self, log: Path) -> list[Path]:
        return [locations.workspace_file(log)]


class _Planner(Planner):
    marker_files = (".github/copilot-instructions.md", ".github/instructions")
    other_files = (".github/skills", ".github/agents", ".github/mcp.json")
    default_model = facts.DEFAULT_MODEL

    def chosen_model(self, tree: Tree, directory: Path) -> str:
        from ctxscope.agents.copilot.planning.context import PlanContext

        return PlanContext(tree, directory).model or self.default_model

    def plan(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> Plan:
        from ctxscope.agents.copilot.planning.plan import CopilotPlan

        return CopilotPlan(tree, directory, model)


COPILOT = Agent("copilot", _Logs(), _Planner(), facts.PROFILE, newest_tested=facts.NEWEST_TESTED)
