"""This module matches the patterns of `applyTo`, which are a shell's and not gitignore's."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from ctxscope.agents.planning import one_or_many
from ctxscope.workspace import globs

_PATTERN = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_EVERYTHING = (["**"], ["**/*"], ["*"])


def listed(value: object) -> list[str]:
    """Commas part patterns, except inside braces."""
    patterns = (found.strip() for text in one_or_many(value) for found in _PATTERN.findall(text))
    return list(filter(None, patterns))


def cover_everything(patterns: list[str]) -> bool:
    return patterns in _EVERYTHING


def why_dead(pattern: str) -> str | None:
    """Say why no file of any project could match."""
    if pattern.startswith("/"):
        return "it starts with /"
    if pattern.endswith("/"):
        return "it names a folder, and needs ** after the /"
    if ".." in pattern.split("/"):
        return "it holds .."
    return None


class Files:
    """This matches a project's files, which are given from its root."""

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files
        self._paths = globs.Paths(files)

    def matching(self, patterns: Sequence[str]) -> set[int]:
        """A pattern that starts with `!` adds every other file, and takes none away."""
        found: set[int] = set()
        for pattern in patterns:
            bare = pattern.removeprefix("!")
            own = set().union(*map(self._matching_one, globs.alternatives(bare) or [bare]))
            found |= own if bare == pattern else set(range(len(self._files))) - own
        return found

    def _matching_one(self, pattern: str) -> set[int]:
        """Gitignore's matcher is fast and finds too many, since it also takes folders."""
        if why_dead(pattern):
            return set()
        rooted = pattern.removeprefix("./") if "/" in pattern else f"**/{pattern}"
        names = rooted.split("/")
        candidates = self._paths.matching([f"/{rooted}"])
        return {at for at in candidates if _matches(names, self._files[at].split("/"))}


def _matches(pattern: Sequence[str], path: Sequence[str]) -> bool:
    reached = {0}
    for name in pattern:
        if name == "**":
            reached = set(range(min(reached, default=len(path) + 1), len(path) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(path) and fnmatchcase(path[at], name)}
    return len(path) in reached
