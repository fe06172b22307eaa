"""This module presents opencode to the rest of ctxscope."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import Agent, Log, LogAddress, LogStore, StoredLog
from ctxscope.agents.opencode import facts, locations
from ctxscope.agents.planning import Assumptions, Plan, Planner
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import Json
from ctxscope.workspace.tree import Tree

_SQLITE_HEADER = b"SQLite format 3\0"


class _Logs(LogStore):
    def log_folder(self) -> Path:
        return locations.data_folder()

    def stored_logs(self) -> Iterator[StoredLog]:
        """A database that cannot be read is reported after the sessions of the others."""
        faults = []
        for path in locations.databases():
            from ctxscope.agents.opencode.log.tables import stored_logs

            try:
                yield from stored_logs(path)
            except CtxscopeError as error:
                faults.append(str(error))
        if faults:
            raise CtxscopeError("; ".join(faults))

    def recognises(self, record: Json) -> bool:
        return False

    def recognises_file(self, start: bytes, log: Path) -> bool:
        if not start.startswith(_SQLITE_HEADER):
            return False
        from ctxscope.agents.opencode.log.tables import holds_sessions

        return log.name.startswith("opencode") or holds_sessions(log)

    def open(self, log: Path, progress: Progress) -> Log:
        from ctxscope.agents.opencode.log.reader import OpencodeLog

        return OpencodeLog(LogAddress(log))

    def open_thread(self, log: Path, thread: str, progress: Progress) -> Log:
        from ctxscope.agents.opencode.log.reader import OpencodeLog

        return OpencodeLog(LogAddress(log, thread))

    def content_of(self, address: LogAddress) -> Iterator[bytes]:
        from ctxscope.agents.opencode.log.reader import content_of

        return content_of(address)


class _Planner(Planner):
    marker_files = ("opencode.json", "opencode.jsonc", ".opencode")
    default_model = facts.DEFAULT_MODEL

    def chosen_model(self, tree: Tree, directory: Path) -> str:
        from ctxscope.agents.opencode.settings import Settings

        return Settings(tree, directory).chosen_model[1] or self.default_model

    def plan(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> Plan:
        from ctxscope.agents.opencode.planning.plan import OpencodePlan

        return OpencodePlan(tree, directory, model)


OPENCODE = Agent("opencode", _Logs(), _Planner(), facts.PROFILE, newest_tested=facts.NEWEST_TESTED)
