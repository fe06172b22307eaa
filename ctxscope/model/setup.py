"""These types hold what a repo view knows beyond its first request."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

from ctxscope.model.basis import Basis
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Segment

_MOST_UNMEASURED_NAMED = 3


class LoadIssueKind(StrEnum):
    """A kind says why an agent does not load something as its author would expect."""

    BROKEN_IMPORT = "broken_import"
    """The import names no file that the agent would load."""
    CUT = "cut"
    """The text is past one of the agent's caps."""
    SKIPPED = "skipped"
    SHADOWED = "shadowed"
    """Another file is loaded in its place."""
    DEAD_GLOB = "dead_glob"
    """No path can match the pattern."""
    ALWAYS_ON = "always_on"
    """The rule looks scoped, but loads every time."""
    REPEATED = "repeated"
    UNMEASURED = "unmeasured"
    """An MCP server or a hook would have to be run to be measured."""


class LoadIssue(NamedTuple):
    cause: LoadIssueKind
    path: str
    """The user should open this file."""
    message: str
    """This sentence follows the path. It holds names and numbers, never a file's text."""
    line: int | None = None
    unsent: str = ""
    """The model does not get this text."""
    subject: str = ""
    """The issue is about this import, pattern, key of the front matter or server."""

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.message}"


def issue_warnings(issues: Iterable[LoadIssue]) -> list[str]:
    """Write a warning for each issue. Many things that are not measured share one."""
    issues = list(issues)
    faults = [issue for issue in issues if issue.cause is not LoadIssueKind.UNMEASURED]
    unmeasured = len(issues) - len(faults)
    if unmeasured <= _MOST_UNMEASURED_NAMED:
        return list(map(str, issues))
    return [*map(str, faults), f"{unmeasured} MCP servers, hooks or plugins are not measured"]


@dataclass(frozen=True, slots=True, kw_only=True)
class OnDemand:
    """This file is not in the first request, but would be sent later."""

    kind: Kind
    path: str
    trigger: str
    tokens: int
    basis: Basis
    text: str


class ProjectFiles(Protocol):
    """This reads the project around a set-up. Its paths are written as in reports."""

    @property
    def directory(self) -> Path:
        """The session starts here."""

    @property
    def paths(self) -> Sequence[str]:
        """These are all the files that git does not ignore."""

    def read(self, path: str) -> str | None: ...

    def saved_bytes(self, path: str) -> bytes:
        """Return a file exactly as it is on disk."""

    def real_path(self, path: str) -> str:
        """Follow any links."""

    def exists(self, path: str) -> bool: ...

    def is_ignored(self, path: str) -> bool: ...

    def moved_to(self, path: str) -> str | None:
        """Return where a file that is gone lies now, if git or its name tells."""

    def unmatched(self) -> Iterable[LoadIssue]:
        """Yield an issue for each of the project's rules whose patterns match none of its files."""


class Setup(NamedTuple):
    """A set-up is a project's instruction files as they are today, whatever a session loaded."""

    loaded: tuple[Segment, ...]
    on_demand: tuple[Segment, ...]
    issues: tuple[LoadIssue, ...]
    files: ProjectFiles
