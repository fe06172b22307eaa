"""This module tells which project a directory belongs to, even one that is gone from the disk."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ctxscope.workspace.paths import git_root, is_local, main_worktree, recorded_path

# Tools put a project's worktrees inside it, beside it, or in a folder of their own.
_INSIDE = r"(?:\.[\w-]+/worktrees|\.worktrees|\.trees)/[^/]+"
_INSIDE_OR_BESIDE = re.compile(rf"(?:/{_INSIDE}|(?<=[^/])(?:[.-]|__)worktrees/[^/]+)(?=/|$)")
_APART = re.compile(r"/\.codex/worktrees/[^/]+(?=/[^/]+)|(?:/\.cursor)?/worktrees(/[^/]+)/[^/]+")
_RELATIVE = re.compile(rf"{_INSIDE}/")


def project_root(cwd: str) -> str:
    """Return the main work tree of the project that holds a directory."""
    if is_local(Path(cwd)) and "\0" not in cwd and (root := git_root(Path(cwd))):
        return str(main_worktree(root))
    directory = recorded_path(cwd).as_posix()
    found = _INSIDE_OR_BESIDE.search(directory)
    if (apart := _APART.search(directory)) and not (found and found.start() < apart.start()):
        name = apart[1] or "/" + directory[apart.end() + 1 :].partition("/")[0]
        return directory[: apart.start()] + name
    return directory[: found.start()] if found else directory


def project_names(directories: Iterable[str]) -> dict[str, str]:
    """A project goes by its folder's name, unless two on this machine share that."""
    roots = {cwd: project_root(cwd) if cwd else "" for cwd in directories}
    names = {root: recorded_path(root).name.removesuffix(".git") or root for root in roots.values()}
    on_disk = Counter(name for root, name in names.items() if is_on_disk(root))
    return {cwd: root if on_disk[names[root]] > 1 else names[root] for cwd, root in roots.items()}


@cache
def path_outside_worktree(path: str) -> str:
    """Return the path that a file of a worktree has in the main one."""
    if found := _RELATIVE.match(path):
        return path[found.end() :]
    return _INSIDE_OR_BESIDE.sub("", path, count=1) if "trees/" in path else path


def is_on_disk(directory: str) -> bool:
    return is_local(Path(directory)) and os.path.isdir(directory)
