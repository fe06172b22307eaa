"""The project around a set-up. Nothing is listed, matched or read until it is asked for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ctxscope.agents.planning import Plan
from ctxscope.model.setup import Note
from ctxscope.workspace import git
from ctxscope.workspace.tree import Tree


class TreeFiles:
    """Implements `ProjectFiles`."""

    def __init__(self, tree: Tree, directory: Path, plan: Plan) -> None:
        self.directory = directory
        self._tree = tree
        self._plan = plan

    @property
    def paths(self) -> Sequence[str]:
        return self._tree.files

    def read(self, path: str) -> str | None:
        return self._tree.read(self._located(path))

    def exists(self, path: str) -> bool:
        return self._tree.entry(self._located(path)) is not None

    def is_ignored(self, path: str) -> bool:
        if not self._tree.is_repository:
            return False
        try:
            return bool(git.run(self._tree.root, "check-ignore", "--", path))
        except git.GitError:  # Git answers "no" by failing.
            return False

    def unmatched(self) -> Iterable[Note]:
        return self._plan.unmatched()

    def _located(self, path: str) -> Path:
        return Path.home() / path[2:] if path.startswith("~/") else self._tree.root / path
