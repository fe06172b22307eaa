"""This module measures the start-up tokens at each commit that could have changed them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import open_repo
from ctxscope.budgets.project import loaded_files
from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError
from ctxscope.workspace.backends import Revision
from ctxscope.workspace.commits import Commit
from ctxscope.workspace.git_objects import Objects
from ctxscope.workspace.tree import Tree


class FileSizes(NamedTuple):
    path: str
    before: int
    after: int


class StartupChange(NamedTuple):
    commit: Commit
    startup: int
    files: Sequence[FileSizes]
    """The largest change comes first."""

    @property
    def delta(self) -> int:
        return sum(file.after - file.before for file in self.files)


class AgentHistory(NamedTuple):
    agent: str
    basis: Basis
    start: int
    """This was the figure before the first of the commits."""
    steps: Sequence[StartupChange]
    warnings: Sequence[str]


def startup_history(
    objects: Objects, directory: Path, commits: Sequence[Commit], options: Options
) -> AgentHistory:
    """Every commit is counted with today's model, so that only the files differ."""
    options = replace(options, project_only=True)
    newest = _tree(objects, commits[-1].id)
    today = open_repo(directory, options, newest)
    options = replace(options, agent=today.agent, model=today.turns[0].model)
    failures: list[str] = []

    def measure(commit: str, before: Counter[str]) -> tuple[Tree, Counter[str]]:
        tree = _tree(objects, commit)
        try:
            return tree, _sizes(tree, directory, options)
        except CtxscopeError as error:
            if commit == commits[-1].id:
                raise
            failures.append(f"{commit[:8]} is left out: {error}")
            return tree, before

    parent = commits[0].parent
    tree, sizes = measure(parent, Counter()) if parent else (None, Counter[str]())
    start = sizes.total()
    steps = []
    for commit in commits:
        options.progress(f"Reading the history for {today.agent}", commit.position, len(commits))
        changed = commit.files.items()
        if tree and not any(tree.depends_on(f, is_new_or_gone=is_new) for f, is_new in changed):
            continue
        before = sizes
        tree, sizes = measure(commit.id, before)
        if files := _changed(before, sizes):
            steps.append(StartupChange(commit, sizes.total(), files))
    more = f" So are {len(failures) - 1:,} more commits." if failures[1:] else ""
    warnings = [failure + more for failure in failures[:1]]
    return AgentHistory(today.agent, today.tokenizer().basis, start, steps, warnings)


def _tree(objects: Objects, commit: str) -> Tree:
    return Tree(objects.root, revision=Revision(objects, commit), project_only=True)


def _sizes(tree: Tree, directory: Path, options: Options) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for file in loaded_files(open_repo(directory, options, tree).first_parts()):
        sizes[file.path] += file.tokens
    return sizes


def _changed(before: Counter[str], after: Counter[str]) -> list[FileSizes]:
    paths = (path for path in sorted(before | after) if before[path] != after[path])
    files = (FileSizes(path, before[path], after[path]) for path in paths)
    return sorted(files, key=lambda file: -abs(file.after - file.before))
