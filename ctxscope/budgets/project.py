"""This module views a project at one revision, from each directory that a budget names."""

import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import RepoView, open_repo
from ctxscope.config.keys import Budget
from ctxscope.model.basis import Basis, basis_of, combine
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind, Origin
from ctxscope.model.setup import OnDemand
from ctxscope.workspace.paths import is_inside
from ctxscope.workspace.tree import Tree


class LoadedFile(NamedTuple):
    """One of the project's files adds this to a request."""

    path: str
    kind: Kind
    tokens: int
    basis: Basis
    text: str


def total(loaded: Iterable[LoadedFile]) -> int:
    return sum(file.tokens for file in loaded)


class DirectoryView:
    """This is the view of a session that starts in one directory."""

    def __init__(self, view: RepoView) -> None:
        self.view = view
        self.document = view.document()

    def basis_of(self, loaded: Iterable[LoadedFile]) -> Basis:
        return combine(self.document.basis, basis_of(loaded))

    def startup(self, budget: Budget) -> list[LoadedFile]:
        return [file for file in self._loaded if budget.counts(file.kind)]

    def worst_path(self, budget: Budget) -> tuple[str | None, list[LoadedFile]]:
        """Return the file whose read injects most, if any injects, and all that is then loaded."""
        worst = None
        injected = []
        most = 0
        for read, loaded in self._triggered:
            counted = [file for file in loaded if budget.counts(file.kind)]
            if (tokens := total(counted)) > most:
                worst = read
                injected = counted
                most = tokens
        return worst, self.startup(budget) + injected

    def files(self, budget: Budget) -> dict[str, LoadedFile]:
        """Return each file as it is sent whole: a skill's body, not its line in the listing."""
        whole = [file for file in self._loaded if file.kind in INSTRUCTION_KINDS]
        loaded = (*_own_files(self.document.on_demand), *whole)
        return {file.path: file for file in loaded if budget.counts(file.kind)}

    @cached_property
    def _loaded(self) -> list[LoadedFile]:
        return [
            LoadedFile(part.path, part.kind, part.tokens, part.basis, part.text)
            for part in self.document.parts
            if part.origin in (Origin.REPO, Origin.USER) and part.path and is_inside(part.path)
        ]

    @cached_property
    def _triggered(self) -> list[tuple[str, list[LoadedFile]]]:
        found = self.view.triggered(self.view.tree.files)
        return [(file, _own_files(injected)) for file, injected in found]


class ProjectViews:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.starts: dict[tuple[str | None, ...], DirectoryView] = {}

    def start(self, directory: str, options: Options) -> DirectoryView:
        """`directory` is relative to the root. One that is not there yet is as its parent."""
        while directory != "." and not self.tree.is_folder(self.tree.root / directory):
            directory = posixpath.dirname(directory) or "."
        key = (directory, options.agent, options.model, options.tokenizer)
        if key not in self.starts:
            self.starts[key] = DirectoryView(
                open_repo(self.tree.root / directory, options, self.tree)
            )
        return self.starts[key]

    def relative(self, directory: Path) -> str:
        return directory.relative_to(self.tree.root).as_posix()


def _own_files(on_demand: Iterable[OnDemand]) -> list[LoadedFile]:
    own = (file for file in on_demand if is_inside(file.path))
    return [LoadedFile(file.path, file.kind, file.tokens, file.basis, file.text) for file in own]
