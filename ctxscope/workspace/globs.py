"""This module matches gitignore's patterns against a whole project, within limits."""

import re
import warnings
from collections.abc import Iterable, Sequence
from functools import cache

_WILDCARDS = re.compile(r"\[.*\]|\\.|[*?/\s]")
_STARS = re.compile(r"\*+")
_MOST_STARS_IN_A_NAME = 4
_MOST_STARS = 7
_LONGEST = 4096
_MOST_ALTERNATIVES = 1000


def is_too_complex(pattern: str) -> bool:
    """Say whether matching could backtrack for minutes. Such a pattern is never run."""
    stars = [len(_STARS.findall(name)) for name in pattern.split("/")]
    return len(pattern) > _LONGEST or max(stars) > _MOST_STARS_IN_A_NAME or sum(stars) > _MOST_STARS


def can_match(pattern: str) -> bool:
    """A comment cannot match, nor can bad syntax or a `.` or `..` folder."""
    names = pattern.removeprefix("!").strip("/").split("/")
    return _compiled(pattern) is not None and not {"", ".", ".."} & set(names)


def alternatives(pattern: str) -> list[str] | None:
    """Write out a shell pattern's braces. Return None if there are too many."""
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=_MOST_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError):
        return None


class Paths:
    """This matches relative paths, written with `/`, against many lists of patterns."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._holding: dict[str, list[int]] = {}
        self._matched: dict[str, list[int]] = {}

    def matching(self, patterns: Sequence[str]) -> set[int]:
        """Return the positions of the paths that git would ignore, given these lines."""
        usable = [pattern for pattern in patterns if _compiled(pattern)]
        found = self._matching_any(pattern for pattern in usable if pattern[0] != "!")
        doubtful = found & self._matching_any(pattern for pattern in usable if pattern[0] == "!")
        return found - self._taken_back(doubtful, usable) if doubtful else found

    def _matching_any(self, patterns: Iterable[str]) -> set[int]:
        return set().union(*map(self._matching_one, patterns))

    def _matching_one(self, pattern: str) -> list[int]:
        if pattern not in self._matched and (expression := _compiled(pattern)):
            search, paths = expression.search, self._paths
            self._matched[pattern] = [at for at in self._candidates(pattern) if search(paths[at])]
        return self._matched[pattern]

    def _candidates(self, pattern: str) -> list[int]:
        """A search for plain text is many times faster than the pattern's expression."""
        pieces = _WILDCARDS.split(pattern.removeprefix("!"))
        longest, *others = sorted(pieces, key=len, reverse=True)
        if longest not in self._holding:
            self._holding[longest] = [at for at, path in enumerate(self._paths) if longest in path]
        found = self._holding[longest]
        for piece in filter(None, others):
            found = [at for at in found if piece in self._paths[at]]
        return found

    def _taken_back(self, positions: set[int], patterns: list[str]) -> set[int]:
        """A negation cannot take back a file whose folder is matched."""
        from pathspec import GitIgnoreSpec

        with _quietly():
            spec = GitIgnoreSpec.from_lines(patterns)

        @cache
        def is_matched(path: str) -> bool:
            folder = path.rstrip("/").rpartition("/")[0]
            return bool(folder and is_matched(f"{folder}/")) or spec.match_file(path)

        return {at for at in positions if not is_matched(self._paths[at])}


def _quietly() -> "warnings.catch_warnings[None]":
    """Python warns of a class such as `[[id]` or `[a&&b]`, which is fine in a pattern."""
    return warnings.catch_warnings(action="ignore", category=FutureWarning)


@cache
def _compiled(pattern: str) -> re.Pattern[str] | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    if is_too_complex(pattern):
        return None
    try:
        with _quietly():
            return GitIgnoreSpecPattern(pattern).regex
    except (ValueError, re.error):
        return None
