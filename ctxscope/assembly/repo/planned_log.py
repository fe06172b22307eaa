"""This module presents a plan as a log of one turn, so that whatever reads logs reads it too."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ctxscope.agents.base import Log, SessionInfo
from ctxscope.agents.planning import FirstInput, Plan, Planner, size_only_segment
from ctxscope.assembly.options import Options
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Fidelity, Kind, Origin
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Segment, Step
from ctxscope.model.servers import MeasuredServer, ServerConfig, ServerSize
from ctxscope.model.setup import LoadIssue, LoadIssueKind, issue_warnings
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn
from ctxscope.wire.json_values import Json
from ctxscope.workspace.paths import is_inside
from ctxscope.workspace.tree import Tree


class PlannedLog(Log):
    """`head` holds the vendor's tools and system prompt, if one of the user's logs had them."""

    def __init__(
        self,
        planner: Planner,
        tree: Tree,
        directory: Path,
        model: str,
        options: Options,
        head: Message | None,
        measure: Callable[[Tree, Plan], Sequence[MeasuredServer]],
    ) -> None:
        self._measure = measure
        self._planner = planner
        self.directory = directory
        self._options = options
        self._head = head
        self._model = model
        self.paths = tree.paths
        self.turns = [Turn(turn=1, parent=None, model=self._model)]
        self._use(tree)

    def _use(self, tree: Tree) -> None:
        self.tree = tree
        self.plan = self._planner.plan(tree, self.directory, self._model, self._options.assumptions)
        self.servers = self._measure(tree, self.plan)
        reads = tuple(map(self._file_to_read, self._options.reads))
        self._first_input = FirstInput(self._options.prompt, reads)

    def _file_to_read(self, given: str) -> Path:
        """Find a path as typed in the shell, or as seen from the view's directory or the root."""
        for base in (self.directory, Path.cwd(), self.tree.root):
            if self.tree.is_file(path := Path(os.path.normpath(base / os.path.expanduser(given)))):
                return path
        raise CtxscopeError(f"cannot add a read of {given}: there is no such file in this view")

    def refresh(self) -> bool:
        if not self.tree.changed():
            return False
        self._use(self._options.tree_around(self.directory))
        return True

    @property
    def warnings(self) -> Sequence[str]:
        return issue_warnings(self.issues)

    @property
    def issues(self) -> list[LoadIssue]:
        return [*self.plan.issues, *(_issue(s) for s in self.servers if s.problem)]

    def info(self) -> SessionInfo:
        at = f" at {self._options.revision}" if self._options.revision else ""
        title = one_line(f"Repo view of {self.directory.name}{at}")
        return SessionInfo(id=str(self.directory), title=title, cwd=str(self.directory))

    def step(self, turn: int) -> Step:
        messages = tuple(self.plan.messages(self._first_input))
        head = self._head or self.plan.head()
        servers = (_segment(server.config, server.size) for server in self.servers if server.size)
        head = head._replace(segments=(*servers, *head.segments))
        return Step(head=head, dropped=None, messages=messages)

    def request(self, turn: int) -> Json:
        return self.plan.request(self._first_input)

    def fidelity(self, turn: int) -> Fidelity:
        return Fidelity.PREDICTED

    def activity(self, turn: int) -> Activity:
        read = ", ".join(map(self.tree.name, self._first_input.reads))
        action = f"after reading {read}" if read else "the first request of a new session"
        return Activity(prompt=self._first_input.prompt, text=action)

    def window(self, turn: int, model: str) -> Window:
        return self.plan.window()

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return self.plan.threshold(window)

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        return self.plan.compaction_plan(parts)


def _segment(server: ServerConfig, size: ServerSize) -> Segment:
    label = f"MCP server: {server.name}"
    return size_only_segment(f"mcp:{server.name}", Kind.TOOLS, label, size.startup)._replace(
        path=server.path,
        origin=Origin.REPO if is_inside(server.path) else Origin.USER,
    )


def _issue(server: MeasuredServer) -> LoadIssue:
    name = server.config.name
    message = f"the MCP server {name} {server.problem}"
    return LoadIssue(LoadIssueKind.UNMEASURED, server.config.path, message, subject=name)
