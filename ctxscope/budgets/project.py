"""This module views a project at one revision, from each directory that a budget names."""

import posixpath
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import RepoView, open_repo
from ctxscope.model.basis import Basis, basis_of, combine
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind, Origin
from ctxscope.model.setup import LoadIssue, LoadIssueKind, OnDemand
from ctxscope.workspace.paths import is_inside
from ctxscope.workspace.tree import Tree

Kinds = Collection[Kind] | None
"""None stands for every kind."""


class LoadedFile(NamedTuple):
    """One of the project's files adds this to a request."""

    path: str
    kind: Kind
    tokens: int
    basis: Basis
    text: str


def loaded_files(parts: Iterable[Part]) -> list[LoadedFile]:
    return [
        LoadedFile(part.path, part.kind, part.tokens, part.basis, part.text)
        for part in parts
        if part.origin in (Origin.REPO, Origin.USER) and part.path and is_inside(part.path)
    ]


def total(loaded: Iterable[LoadedFile]) -> int:
    return sum(file.tokens for file in loaded)


class RepoShare(NamedTuple):
    """These are the two figures that a repository controls, and that budgets hold."""

    startup: int
    worst_path: int
    worst_read: str | None
    basis: Basis


class DirectoryView:
    """This is the view of a session that starts in one directory."""

    def __init__(self, view: RepoView, document: Document | None = None) -> None:
        self.view = view
        self.document = document or view.document()

    def basis_of(self, loaded: Iterable[LoadedFile]) -> Basis:
        return combine(self.document.basis, basis_of(loaded))

    def startup(self, kinds: Kinds = None) -> list[LoadedFile]:
        return [file for file in self.loaded if _counts(file, kinds)]

    def worst_path(self, kinds: Kinds = None) -> tuple[str | None, list[LoadedFile]]:
        """Return the file whose read injects most, if any injects, and all that is then loaded."""
        worst = None
        injected = []
        most = 0
        for read, loaded in self._triggered:
            counted = [file for file in loaded if _counts(file, kinds)]
            if (tokens := total(counted)) > most:
                worst = read
                injected = counted
                most = tokens
        return worst, self.startup(kinds) + injected

    def files(self, kinds: Kinds = None) -> dict[str, LoadedFile]:
        """Return each file as it is sent whole: a skill's body, not its line in the listing."""
        whole = [file for file in self.loaded if file.kind in INSTRUCTION_KINDS]
        loaded = (*_own_files(self.document.on_demand), *whole)
        return {file.path: file for file in loaded if _counts(file, kinds)}

    @cached_property
    def loaded(self) -> list[LoadedFile]:
        return loaded_files(self.document.parts)

    def share(self) -> RepoShare:
        read, loaded = self.worst_path()
        return RepoShare(total(self.loaded), total(loaded), read, self.basis_of(loaded))

    def has(self, path: str) -> bool:
        tree = self.view.tree
        return tree.is_file(tree.root / path)

    def real_path(self, path: str) -> str:
        """Follow any links."""
        tree = self.view.tree
        real = tree.resolve(tree.root / path)
        return tree.name(real) if real else path

    def saved(self, path: str) -> str | None:
        tree = self.view.tree
        return tree.read(tree.root / path)

    @cached_property
    def paths(self) -> set[str]:
        return {file.path for file in (*self.loaded, *_own_files(self.document.on_demand))}

    @cached_property
    def unmatched(self) -> list[LoadIssue]:
        return list(self.view.setup().files.unmatched())

    @cached_property
    def faults(self) -> list[LoadIssue]:
        """List why the project's own files do not load as their authors meant."""
        notes = [n for n in self.document.notes if n.cause is not LoadIssueKind.UNMEASURED]
        dead = {issue.path for issue in notes if issue.cause is LoadIssueKind.DEAD_GLOB}
        unmatched = (issue for issue in self.unmatched if issue.path not in dead)
        return [issue for issue in (*notes, *unmatched) if is_inside(issue.path)]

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
            view = open_repo(self.tree.root / directory, options, self.tree)
            named = (directory, view.agent, *key[2:])
            self.starts[key] = self.starts[named] = self.starts.get(named) or DirectoryView(view)
        return self.starts[key]

    def relative(self, directory: Path) -> str:
        return directory.relative_to(self.tree.root).as_posix()


def _counts(file: LoadedFile, kinds: Kinds) -> bool:
    return kinds is None or file.kind in kinds


def _own_files(on_demand: Iterable[OnDemand]) -> list[LoadedFile]:
    own = (file for file in on_demand if is_inside(file.path))
    return [LoadedFile(file.path, file.kind, file.tokens, file.basis, file.text) for file in own]
