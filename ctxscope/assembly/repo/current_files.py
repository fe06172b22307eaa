"""This module compares a logged session's instruction files with those on disk today."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ctxscope.agents import registry
from ctxscope.agents.base import Log
from ctxscope.agents.planning import Assumptions, FirstInput, Plan
from ctxscope.model.document import Part
from ctxscope.model.enums import INSTRUCTION_KINDS
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import LoadIssue, Setup
from ctxscope.model.text import one_line
from ctxscope.workspace import git
from ctxscope.workspace.tree import Tree

_NAMES_OF_MANY = ("README.md", "AGENTS.md", "CLAUDE.md", "SKILL.md", "index.md", "package.json")
"""Another file with one of these names is no sign of a move."""


def setup_of(plan: Plan, tree: Tree, directory: Path, issues: Iterable[LoadIssue]) -> Setup:
    first = (segment for message in plan.messages(FirstInput()) for segment in message.segments)
    return Setup(
        loaded=tuple(segment for segment in first if segment.path),
        on_demand=tuple(plan.on_demand()),
        issues=tuple(issues),
        files=TreeFiles(tree, directory, plan),
    )


class CurrentFiles:
    def __init__(self, agent: str, log: Log) -> None:
        self._planner = registry.agents(agent)[0].planner
        self._log = log

    @cached_property
    def setup(self) -> Setup | None:
        """Return what a new session would load, or None if the project is not on this machine."""
        if not self._planner or not self._directory or not self._log.turns:
            return None
        try:
            tree = Tree.around(self._directory)
            model = self._log.turns[-1].model
            plan = self._planner.plan(tree, self._directory, model, Assumptions())
            return setup_of(plan, tree, self._directory, plan.issues)
        except CtxscopeError:
            return None

    def changes(self, parts: Sequence[Part]) -> Iterator[str]:
        """Yield a warning for each instruction file that no longer says what was sent."""
        newest = {part.path: part for part in parts if part.kind in INSTRUCTION_KINDS}
        for path, part in newest.items():
            is_known = self._directory and not part.lacks_text
            if path and is_known and (change := self._change(path, part)):
                yield f"{one_line(path)} {change} since it was sent; this turn has the old text"

    def _change(self, path: str, part: Part) -> str | None:
        saved = self._log.paths.read(path)
        if saved is None:
            return None if Path(path).is_absolute() else "has been removed from disk"
        if saved.strip() == (part.file_text or part.text).strip() or self._is_older(path, part):
            return None
        # The agent leaves out front matter and comments, so ask what it would send today.
        today = (*self.setup.loaded, *self.setup.on_demand) if self.setup else ()
        text = next((segment.text for segment in today if segment.path == path), saved)
        return None if text.split() == part.text.split() else "has changed on disk"

    def _is_older(self, path: str, part: Part) -> bool:
        sent = self._log.turns[part.entered - 1].time
        return bool(sent and Path(self._log.paths.root, path).stat().st_mtime < sent.timestamp())

    @cached_property
    def _directory(self) -> Path | None:
        cwd = self._log.info().cwd
        return Path(cwd) if cwd and Path(cwd).is_absolute() and os.path.isdir(cwd) else None


class TreeFiles:
    """This implements `ProjectFiles` on a tree."""

    def __init__(self, tree: Tree, directory: Path, plan: Plan) -> None:
        self.directory = directory
        self._tree = tree
        self._plan = plan

    @property
    def paths(self) -> Sequence[str]:
        return self._tree.files

    def read(self, path: str) -> str | None:
        return self._tree.read(self._located(path))

    def saved_bytes(self, path: str) -> bytes:
        return Tree(self._tree.root).read_bytes(self._located(path)) or b""

    def real_path(self, path: str) -> str:
        real = self._tree.resolve(self._located(path))
        return self._tree.name(real) if real else path

    def exists(self, path: str) -> bool:
        """A submodule need not be checked out, so whatever is named in one may be there."""
        is_in_a_submodule = any(path.startswith(f"{name}/") for name in self._tree.submodules)
        return is_in_a_submodule or self._tree.entry(self._located(path)) is not None

    def moved_to(self, path: str) -> str | None:
        renamed = git.renamed_to(self._tree.root, path) if self._tree.is_repository else None
        if renamed and self.exists(renamed):
            return renamed
        name = f"/{path}".rpartition("/")[2]
        namesakes = [file for file in self.paths if f"/{file}".endswith(f"/{name}")]
        return namesakes[0] if len(namesakes) == 1 and name not in _NAMES_OF_MANY else None

    def is_ignored(self, path: str) -> bool:
        if not self._tree.is_repository:
            return False
        try:
            return bool(git.run(self._tree.root, "check-ignore", "--", path))
        except git.GitError:  # Git answers "no" by failing.
            return False

    def unmatched(self) -> Iterable[LoadIssue]:
        folders = self._tree.submodules
        return (i for i in self._plan.unmatched() if not any(f in i.subject for f in folders))

    def _located(self, path: str) -> Path:
        return Path.home() / path[2:] if path.startswith("~/") else self._tree.root / path
