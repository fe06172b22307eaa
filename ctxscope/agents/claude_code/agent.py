"""This module presents Claude Code to the rest of ctxscope."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import Agent, Integration, Log, LogStore, StoredLog
from ctxscope.agents.claude_code import facts, hook_input, models
from ctxscope.agents.claude_code.labels.forged_notices import find_forged_notice
from ctxscope.agents.claude_code.log import locations
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.agents.planning import Assumptions, Plan, Planner
from ctxscope.model.session import Progress, no_progress
from ctxscope.wire.json_values import Json, as_object
from ctxscope.workspace.tree import Tree

_OWN_RECORD_TYPES = ("queue-operation", "file-history-snapshot", "api-request", "permission-mode")


class _Logs(LogStore):
    def log_folder(self) -> Path:
        return locations.log_folder()

    def stored_logs(self) -> Iterator[StoredLog]:
        return locations.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return locations.directory_of(log)

    def recognises(self, record: Json) -> bool:
        is_linked = "parentUuid" in record or "leafUuid" in record
        return is_linked or record.get("type") in _OWN_RECORD_TYPES

    def lookalike(self, record: Json) -> str | None:
        if "parentUuid" in record and "parts" in as_object(record.get("message")):
            return "a Qwen Code log"
        is_message = "parentUuid" in record and record.get("type") in ("user", "assistant")
        if is_message and "message" not in record and record.keys() & {"content", "parts", "text"}:
            return "the log of another agent that links its records as Claude Code does"
        return None

    def open(self, log: Path, progress: Progress) -> Log:
        from ctxscope.agents.claude_code.log.reader import ClaudeLog

        return ClaudeLog(log, None, progress)

    def open_thread(self, log: Path, thread: str, progress: Progress) -> Log:
        from ctxscope.agents.claude_code.log.reader import ClaudeLog

        return ClaudeLog(log, thread, progress)

    def open_tail(self, log: Path, offset: int) -> Log:
        from ctxscope.agents.claude_code.log.reader import ClaudeLog

        return ClaudeLog(log, None, no_progress, start=offset)

    def related_files(self, log: Path) -> Iterator[Path]:
        return locations.related_files(log)


class _Planner(Planner):
    marker_files = ("CLAUDE.md", ".claude")
    other_files = (".mcp.json",)
    default_model = facts.DEFAULT_MODEL

    def chosen_model(self, tree: Tree, directory: Path) -> str:
        return models.chosen_model(Settings(str(directory), tree))

    def plan(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> Plan:
        from ctxscope.agents.claude_code.planning.plan import ClaudePlan

        return ClaudePlan(tree, directory, model, assumptions)


def _find_integrations(directory: Path) -> list[Integration]:
    from ctxscope.agents.claude_code import integrations

    return integrations.find(directory)


CLAUDE_CODE = Agent(
    "claude-code",
    _Logs(),
    _Planner(),
    profile=facts.PROFILE,
    newest_tested=facts.NEWEST_TESTED,
    unlisted_prices=models.unlisted_prices,
    read_hook_input=hook_input.read,
    find_forged_notice=find_forged_notice,
    find_integrations=_find_integrations,
)
