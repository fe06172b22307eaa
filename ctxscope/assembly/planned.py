"""A plan, dressed as a log of one turn, so that everything that reads logs reads it too."""

import os
from collections.abc import Sequence
from pathlib import Path

from ctxscope.agents.planning import Opening, Planner
from ctxscope.agents.protocol import About
from ctxscope.assembly.options import Options
from ctxscope.model.compaction import Outlook
from ctxscope.model.document import Part, Window
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Step
from ctxscope.model.session import Subagent
from ctxscope.model.setup import Cause
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn, Usage
from ctxscope.model.vocabulary import Fidelity
from ctxscope.wire.values import Json
from ctxscope.workspace.tree import Tree

_UNMEASURED_NAMED = 3


class PlannedLog:
    """Implements `Log`. `head` is the vendor's tools and system prompt, if a log had them."""

    def __init__(
        self, planner: Planner, tree: Tree, directory: Path, options: Options, head: Message | None
    ) -> None:
        self._planner = planner
        self.directory = directory
        self._options = options
        self._head = head
        self._model = options.model or planner.default_model
        self.paths = tree.paths
        self.turns = [
            Turn(
                turn=1, parent=None, time=None, model=self._model,
                reported=None, cache_read=None, cache_write=None, output=None,
            )
        ]  # fmt: skip
        self._use(tree)

    def _use(self, tree: Tree) -> None:
        self.tree = tree
        self.plan = self._planner.plan(tree, self.directory, self._model)
        reads = tuple(map(self._file_to_read, self._options.reads))
        self._opening = Opening(self._options.prompt, reads)

    def _file_to_read(self, given: str) -> Path:
        """A path as typed in the shell, or as seen from the view's directory or the root."""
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
        notes = self.plan.notes
        unmeasured = [note for note in notes if note.cause is Cause.UNMEASURED]
        if len(unmeasured) <= _UNMEASURED_NAMED:
            return list(map(str, notes))
        said = [str(note) for note in notes if note.cause is not Cause.UNMEASURED]
        return [*said, f"{len(unmeasured)} MCP servers, hooks or plugins are not measured"]

    def about(self) -> About:
        at = f" at {self._options.revision}" if self._options.revision else ""
        title = one_line(f"Repo view of {self.directory.name}{at}")
        return About(str(self.directory), title, str(self.directory), None, None, None)

    def subagents(self) -> Sequence[Subagent]:
        return ()

    def step(self, turn: int) -> Step:
        messages = tuple(self.plan.messages(self._opening))
        return Step(head=self._head or self.plan.head(), dropped=None, messages=messages)

    def request(self, turn: int) -> Json:
        return self.plan.request(self._opening)

    def fidelity(self, turn: int) -> Fidelity:
        return Fidelity.PREDICTED

    def activity(self, turn: int) -> Activity:
        read = ", ".join(map(self.tree.name, self._opening.reads))
        action = f"after reading {read}" if read else "the first request of a new session"
        return Activity(prompt=self._opening.prompt, action=action)

    def usage(self, turn: int) -> Sequence[Usage]:
        return ()

    def window(self, turn: int, model: str) -> Window:
        return self.plan.window()

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return self.plan.threshold(window)

    def aftermath(self, turn: int) -> Sequence[Message]:
        return ()

    def outlook(self, turn: int, parts: Sequence[Part], aftermath: Sequence[Part]) -> Outlook:
        return self.plan.outlook(parts)
