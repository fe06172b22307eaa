"""A project at one revision, seen from each directory that a budget names."""

import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctxscope.assembly.options import Options
from ctxscope.assembly.repo_view import RepoView, open_repo
from ctxscope.budgets.config import Budget
from ctxscope.model.setup import OnDemand
from ctxscope.model.vocabulary import INSTRUCTION_KINDS, Kind, Origin
from ctxscope.workspace.projects import is_inside
from ctxscope.workspace.tree import Tree


class Load(NamedTuple):
    """What one of the project's files adds to a request."""

    path: str
    kind: Kind
    tokens: int
    text: str


def total(loads: Iterable[Load]) -> int:
    return sum(load.tokens for load in loads)


class Start:
    """A session started in one directory."""

    def __init__(self, view: RepoView) -> None:
        self.view = view
        self.document = view.document()

    def startup(self, budget: Budget) -> list[Load]:
        return [load for load in self._loaded if budget.counts(load.kind)]

    def worst_path(self, budget: Budget) -> tuple[str | None, list[Load]]:
        """The file whose reading injects most, if any injects, and all that is then loaded."""
        file, injected, most = None, [], 0
        for read, loads in self._triggered:
            counted = [load for load in loads if budget.counts(load.kind)]
            if (tokens := total(counted)) > most:
                file, injected, most = read, counted, tokens
        return file, self.startup(budget) + injected

    def files(self, budget: Budget) -> dict[str, Load]:
        """Each file as it is sent whole: a skill's body, not its line in the listing."""
        whole = [load for load in self._loaded if load.kind in INSTRUCTION_KINDS]
        loads = (*_loads(self.document.on_demand), *whole)
        return {load.path: load for load in loads if budget.counts(load.kind)}

    @cached_property
    def _loaded(self) -> list[Load]:
        return [
            Load(part.path, part.kind, part.tokens, part.text)
            for part in self.document.parts
            if part.origin in (Origin.REPO, Origin.USER) and part.path and is_inside(part.path)
        ]

    @cached_property
    def _triggered(self) -> list[tuple[str, list[Load]]]:
        found = self.view.triggered(self.view.tree.files)
        return [(file, _loads(injected)) for file, injected in found]


class Project:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.starts: dict[tuple[str | None, ...], Start] = {}

    def start(self, directory: str, options: Options) -> Start:
        """`directory` is relative to the root. One that is not there yet is as its parent."""
        while directory != "." and not self.tree.is_folder(self.tree.root / directory):
            directory = posixpath.dirname(directory) or "."
        key = (directory, options.agent, options.model, options.tokenizer)
        if key not in self.starts:
            self.starts[key] = Start(open_repo(self.tree.root / directory, options, self.tree))
        return self.starts[key]

    def relative(self, directory: Path) -> str:
        return directory.relative_to(self.tree.root).as_posix()


def _loads(waiting: Iterable[OnDemand]) -> list[Load]:
    own = (each for each in waiting if is_inside(each.path))
    return [Load(each.path, each.kind, each.tokens, each.text) for each in own]
