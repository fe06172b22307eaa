"""This module finds the logs of a project, by the directory that each one records."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents import registry
from ctxscope.agents.base import THREAD_MARK, Log, LogStore, StoredLog
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress, no_progress
from ctxscope.workspace.paths import git_root, is_on_another_share, is_same_folder, worktrees

_SHORTEST_ID = 8


class DiscoveredLog(NamedTuple):
    agent: str
    store: LogStore
    log: StoredLog
    written: float

    @property
    def ref(self) -> str:
        return self.log.address.ref

    @property
    def directory(self) -> str | None:
        return self.log.directory if self.log.thread else self.store.directory_of(self.log.path)

    def open(self, progress: Progress) -> Log:
        return self.store.open_at(self.log.address, progress)


def all_logs(agent: str | None, warnings: list[str] | None = None) -> list[DiscoveredLog]:
    """List every stored session once, subagents too, with the last written first.

    A store that cannot list all of its sessions adds a warning, and does not stop the others.
    """
    found = [
        DiscoveredLog(name, store, log, written)
        for name, store in registry.stores(agent).items()
        for log in _stored_logs(store, [] if warnings is None else warnings)
        if (written := log.written or _written(log.path)) is not None
    ]
    copies: dict[tuple[str, str], list[DiscoveredLog]] = {}
    for entry in found:
        copies.setdefault((entry.agent, entry.log.id.lower()), []).append(entry)
    fullest = (max(same, key=_fullness) if same[1:] else same[0] for same in copies.values())
    return sorted(fullest, key=lambda entry: (-entry.written, entry.log.id))


def _stored_logs(store: LogStore, warnings: list[str]) -> Iterator[StoredLog]:
    try:
        yield from store.stored_logs()
    except CtxscopeError as error:
        warnings.append(str(error))


def _fullness(copy: DiscoveredLog) -> tuple[int, float]:
    """A session can be stored twice, as when it is archived or its project is moved."""
    try:
        return len(copy.open(no_progress).turns), copy.written
    except CtxscopeError:
        return -1, copy.written


def project_logs(
    directory: Path, agent: str | None, warnings: list[str] | None = None
) -> list[DiscoveredLog]:
    """List a project's sessions: this work tree's first, and then the last written first."""
    project = Project(directory)
    ranked = [
        (rank, found)
        for found in all_logs(agent, warnings)
        if not found.log.is_subagent
        if (rank := project.rank(found.directory)) is not None
    ]
    return [found for _, found in sorted(ranked, key=lambda pair: pair[0])]


def searched(agent: str | None) -> str:
    folders = (store.log_folder() for store in registry.stores(agent).values())
    return ", ".join(str(folder) for folder in folders if folder)


def nothing_found(directory: Path | None, agent: str | None) -> tuple[str, str]:
    """Say where sessions were looked for, and what to try next."""
    where = f" for {Project(directory).root}" if directory else ""
    others = ", or `ctxscope sessions --all` for other projects" if directory else ""
    looked = f"No session was found{where} in {searched(agent)}."
    return looked, f"Try `ctxscope demo`{others}."


def short_ids(ids: Collection[str]) -> dict[str, str]:
    """Give each id a start that fits no other session, and that cannot be taken for a turn."""
    known = {id_.lower() for id_ in ids}

    @cache
    def fitting(length: int) -> Counter[str]:
        return Counter(end for id_ in known for end in {id_[:length], id_[-length:]})

    def short(id_: str) -> str:
        starts = (id_[:length] for length in range(_SHORTEST_ID, len(id_)))
        return next((s for s in starts if fitting(len(s))[s.lower()] == 1 and not s.isdigit()), id_)

    return {id_: short(id_) for id_ in ids}


def short_refs(refs: Iterable[str]) -> dict[str, str]:
    """Map each reference to a short id if it names a stored log, and to itself otherwise."""
    ids = {found.ref: found.log.id for found in all_logs(None)}
    starts = short_ids(ids.values())

    def short(ref: str) -> str:
        log, mark, thread = (ref, "", "") if ref in ids else ref.rpartition(THREAD_MARK)
        return starts[ids[log]] + mark + thread if log in ids else ref

    return {ref: short(ref) for ref in refs}


class Project:
    """A project is all the work trees of a git repository or, outside one, a directory."""

    def __init__(self, directory: Path) -> None:
        directory = directory.resolve()
        self._repository = git_root(directory)
        self.root = self._repository or directory
        self._trees = worktrees(self.root) if self._repository else [directory]
        self._ranks: dict[str | None, int | None] = {None: None}

    def rank(self, cwd: str | None) -> int | None:
        """Rank how near a session's directory is, from 0.

        Return None if it is another project's.
        """
        if cwd not in self._ranks:
            self._ranks[cwd] = next(self._places(str(cwd)), None)
        return self._ranks[cwd]

    def _places(self, cwd: str) -> Iterator[int]:
        if not Path(cwd).is_absolute() or "\0" in cwd or is_on_another_share(Path(cwd), self.root):
            return
        directory = Path(os.path.realpath(cwd))
        owner = git_root(directory)
        for position, tree in enumerate(self._trees):
            # A repository nested in the tree is a project of its own.
            if is_same_folder(owner, tree) if owner else _holds(tree, directory):
                yield min(position, 1)
        is_broad = directory == Path.home().resolve() or len(directory.parts) <= 2
        if not self._repository and not is_broad and _holds(directory, self.root):
            yield 1


def _holds(outer: Path, inner: Path) -> bool:
    return any(is_same_folder(outer, folder) for folder in (inner, *inner.parents))


def _written(path: Path) -> float | None:
    try:
        return path.stat().st_mtime if path.is_file() else None
    except OSError:
        return None
