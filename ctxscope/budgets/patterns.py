"""The globs of `from` and `paths`. One that matches nothing is a mistake, never a pass."""

import posixpath
from collections.abc import Collection, Sequence

from wcmatch import glob

from ctxscope.budgets.entries import Entry
from ctxscope.workspace.globs import alternatives

_FLAGS = glob.GLOBSTAR | glob.FORCEUNIX | glob.CASE


def directories(entry: Entry, anchor: str, folders: Collection[str]) -> list[str]:
    patterns = entry.budget.directories or ()
    return _select(entry, "from", patterns, anchor, folders, _FLAGS, "directory of the project")


def files(entry: Entry, anchor: str, paths: Collection[str], agent: str) -> list[str]:
    noun = f"instruction, rule or skill file that {agent} loads"
    if entry.budget.paths is None and paths:
        return list(paths)
    patterns = entry.budget.paths or ["**"]
    return _select(entry, "paths", patterns, anchor, paths, _FLAGS | glob.DOTGLOB, noun)


def literal(path: str) -> str:
    """A pattern that matches this path alone."""
    return glob.escape(path, unix=True).replace("\\-", "-")


def _select(
    entry: Entry,
    key: str,
    patterns: Sequence[str],
    anchor: str,
    names: Collection[str],
    flags: int,
    noun: str,
) -> list[str]:
    chosen: list[str] = []
    for pattern in patterns:
        plain = posixpath.normpath(posixpath.join(anchor, pattern))
        anchored = alternatives(posixpath.normpath(posixpath.join(literal(anchor), pattern)))
        if anchored is None:
            raise entry.error(key, f"the `{key}` pattern has too many alternatives")
        found = [plain] if plain in names else glob.globfilter(names, anchored, flags=flags)
        if not found:
            below = "" if anchor == "." else f", from {anchor!r}"
            raise entry.error(key, f"the `{key}` pattern {pattern!r} matches no {noun}{below}")
        chosen += found
    return list(dict.fromkeys(chosen))
