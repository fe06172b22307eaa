"""This module presents Gemini CLI to the rest of ctxscope."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import Agent, Log, LogAddress, LogStore, StoredLog
from ctxscope.agents.gemini_cli import facts
from ctxscope.agents.gemini_cli.log import locations
from ctxscope.agents.planning import Assumptions, Plan, Planner
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import Json, as_objects
from ctxscope.workspace.tree import Tree


class _Logs(LogStore):
    def log_folder(self) -> Path:
        return locations.log_folder()

    def stored_logs(self) -> Iterator[StoredLog]:
        return locations.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return locations.project_root(log)

    def recognises(self, record: Json) -> bool:
        return "projectHash" in record or "$set" in record or record.get("type") == "gemini"

    def lookalike(self, record: Json) -> str | None:
        messages = [record, *as_objects(record.get("messages"))]
        return "a Qwen Code log" if any(m.get("type") == "qwen" for m in messages) else None

    def open(self, log: Path, progress: Progress) -> Log:
        from ctxscope.agents.gemini_cli.log.reader import GeminiLog

        return GeminiLog(log, progress)

    def related_files(self, log: Path) -> Iterator[Path]:
        return locations.related_files(log)

    def content_of(self, address: LogAddress) -> Iterator[bytes]:
        """An older client's project is known only from inside it, so that counts as content."""
        yield from super().content_of(address)
        yield repr(locations.project_root(address.path)).encode()


class _Planner(Planner):
    marker_files = ("GEMINI.md", ".gemini")
    default_model = facts.DEFAULT_MODEL

    def chosen_model(self, tree: Tree, directory: Path) -> str:
        from ctxscope.agents.gemini_cli.planning.context import PlanContext

        named = tree.environment.get("GEMINI_MODEL") or PlanContext(tree, directory).settings.value(
            "model", "name"
        )
        # Aliases such as `auto` leave the choice to the client.
        return (
            named
            if isinstance(named, str) and named.startswith(("gemini-", "gemma-"))
            else self.default_model
        )

    def plan(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> Plan:
        from ctxscope.agents.gemini_cli.planning.plan import GeminiPlan

        return GeminiPlan(tree, directory, model)


GEMINI_CLI = Agent(
    "gemini-cli", _Logs(), _Planner(), facts.PROFILE, newest_tested=facts.NEWEST_TESTED
)
