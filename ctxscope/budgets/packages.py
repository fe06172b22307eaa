"""The packages of a monorepo: directories where people are likely to start an agent."""

import posixpath
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from ctxscope.budgets.patterns import literal

_MANIFESTS = frozenset(
    {
        "Cargo.toml", "Gemfile", "Package.swift", "build.gradle", "build.gradle.kts",
        "composer.json", "deno.json", "go.mod", "mix.exs", "package.json", "pom.xml",
        "pubspec.yaml", "pyproject.toml",
    }
)  # fmt: skip
_DEEPEST = 2


def package_patterns(files: Iterable[str], instruction_files: Iterable[str]) -> list[str]:
    """Folders near the top with a manifest or instructions. Siblings become one glob."""
    manifests = (path for path in files if path.rpartition("/")[2] in _MANIFESTS)
    owners = {_owner(path) for path in (*manifests, *instruction_files)}
    packages = [each for each in owners if each and each.count("/") < _DEEPEST]
    siblings = Counter(map(posixpath.dirname, packages))
    patterns = set()
    for package in packages:
        parent = posixpath.dirname(package)
        has_siblings = parent and siblings[parent] > 1
        patterns.add(f"{literal(parent)}/*" if has_siblings else literal(package))
    return sorted(patterns)


def _owner(path: str) -> str:
    """A file in a hidden folder belongs to the directory that holds that folder."""
    return "/".join(takewhile(lambda name: not name.startswith("."), path.split("/")[:-1]))
