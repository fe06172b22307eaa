"""This module chooses the budgets that `init` gives to one agent."""

import math
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from ctxscope.agents import registry
from ctxscope.budgets.on_repo import literal_pattern
from ctxscope.budgets.project import DirectoryView, total
from ctxscope.config.keys import Measure
from ctxscope.model.enums import Kind

_MANIFESTS = frozenset(
    {
        "Cargo.toml", "Gemfile", "Package.swift", "build.gradle", "build.gradle.kts",
        "composer.json", "deno.json", "go.mod", "mix.exs", "package.json", "pom.xml",
        "pubspec.yaml", "pyproject.toml",
    }
)  # fmt: skip
_DEEPEST = 2
_STARTUP_GROWTH = 0.05
_LEAST_STARTUP_GROWTH = 200
_FILE_GROWTH = 500
_FILE_BUDGETS = {
    Kind.INSTRUCTIONS: ("each file", "file that always loads", _FILE_GROWTH),
    Kind.RULES: ("each rule", "rule and nested file that loads on demand", _FILE_GROWTH),
    Kind.SKILLS: ("each skill", "skill's body", 2000),
}


class Draft(NamedTuple):
    """A draft is a budget that has no `max` yet."""

    comment: str
    name: str
    measure: Measure
    max_growth: int | None = None
    directories: tuple[str, ...] = ()
    kind: Kind | None = None


def drafts_for(start: DirectoryView, *, is_at_root: bool) -> Iterator[Draft]:
    files = start.files()
    startup = total(start.loaded)
    growth = max(_LEAST_STARTUP_GROWTH, math.ceil(startup * _STARTUP_GROWTH / 50) * 50)
    packages = _packages(start) if is_at_root else ()
    # A budget that measures nothing would warn in every check.
    if startup or not (files or packages):
        comment = "This limits what the repository puts into every first request."
        yield Draft(comment, "startup", Measure.STARTUP, growth)
    if packages:
        comment = "This limits the first request of a session that starts in a package."
        yield Draft(
            comment, "package startup", Measure.STARTUP, max(growth, _FILE_GROWTH), packages
        )
    if startup or files or not packages:
        comment = "This adds the most rules that reading any one file pulls in."
        yield Draft(comment, "worst path", Measure.WORST_PATH)
    for kind, (name, what, most_growth) in _FILE_BUDGETS.items():
        if start.files([kind]):
            yield Draft(f"This limits each {what}.", name, Measure.FILE, most_growth, kind=kind)


def _packages(start: DirectoryView) -> tuple[str, ...]:
    """Some agents load a folder's own file only in a session that starts there."""
    files = start.view.tree.files
    planner = registry.agents(start.document.agent)[0].planner
    names = tuple(f"/{name}" for name in planner.start_files) if planner else ()
    return tuple(package_patterns(files, start.files(), (f for f in files if f.endswith(names))))


def package_patterns(
    files: Iterable[str], instruction_files: Iterable[str], start_files: Iterable[str] = ()
) -> list[str]:
    """Find folders near the top that have a manifest or instructions. Siblings become one glob."""
    manifests = (path for path in files if path.rpartition("/")[2] in _MANIFESTS)
    owners = {_owner(path) for path in (*manifests, *instruction_files)}
    packages = {owner for owner in owners if owner.count("/") < _DEEPEST}
    # One that lies deeper is mostly an example, and to delete it would break the config.
    packages |= {owner for owner in map(_owner, start_files) if owner.count("/") <= _DEEPEST}
    packages.discard("")
    siblings = Counter(map(posixpath.dirname, packages))
    patterns = set()
    for package in packages:
        parent = posixpath.dirname(package)
        has_siblings = parent and siblings[parent] > 1
        patterns.add(f"{literal_pattern(parent)}/*" if has_siblings else literal_pattern(package))
    return sorted(patterns)


def _owner(path: str) -> str:
    """A file in a hidden folder belongs to the directory that holds that folder."""
    return "/".join(takewhile(lambda name: not name.startswith("."), path.split("/")[:-1]))
