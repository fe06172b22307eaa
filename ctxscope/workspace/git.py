"""This module asks git read-only questions. None of them runs a hook, a filter or a fetch."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ctxscope.model.errors import CtxscopeError

if TYPE_CHECKING:
    from subprocess import Popen

_SHALLOW_ADVICE = (
    "This is a shallow clone, which lacks older commits. Fetch them with `git fetch --unshallow`, "
    "or in GitHub Actions use ctxscope's own Action or `fetch-depth: 0`."
)


class GitError(CtxscopeError):
    """git refused, or is not installed."""


class MissingFilesError(GitError):
    """This checkout lacks files that a full one has, so no answer from it can be trusted."""


def start(root: Path, *arguments: str) -> "Popen[bytes]":
    """Start a command whose input and output are pipes, and whose errors are dropped."""
    return _start(root, arguments, keeps_errors=False)


def run(root: Path, *arguments: str) -> bytes:
    process = _start(root, arguments, keeps_errors=True)
    output, errors = process.communicate()
    if process.returncode:
        reason = errors.decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]} failed in {root}: {reason}")
    return output


def _start(root: Path, arguments: Sequence[str], *, keeps_errors: bool) -> "Popen[bytes]":
    from subprocess import DEVNULL, PIPE, Popen

    # Windows would otherwise run a git.exe that lies in the current folder. It reads this variable
    # from the process that starts git, so setting it for git alone would do nothing.
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    # A repository's own configuration can name a file-system monitor, which git would start.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
    environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
    errors = PIPE if keeps_errors else DEVNULL
    try:
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors, env=environment)
    except (OSError, ValueError) as error:
        raise GitError(f"cannot run git: {error}") from None


def listed(root: Path, *arguments: str) -> list[str]:
    """Return the entries that a command prints with `-z`."""
    return file_name(run(root, *arguments)).split("\0")[:-1]


def file_name(stored: bytes) -> str:
    """A commit can hold a name that is not UTF-8, which `os.fsdecode` refuses on Windows."""
    return stored.decode(sys.getfilesystemencoding(), "surrogateescape")


def commit(root: Path, revision: str) -> str:
    try:
        found = run(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError:
        raise _missing(root, f"revision {revision!r} is not in the repository at {root}.") from None
    return found.decode().strip()


def merge_base(root: Path, revision: str, head: str = "HEAD") -> str:
    commits = commit(root, revision), commit(root, head)
    try:
        return run(root, "merge-base", *commits).decode().strip()
    except GitError:
        raise _missing(root, f"{revision} and {head} have no commit in common.") from None


def is_shallow(root: Path) -> bool:
    return run(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def not_in_the_clone(what: str) -> MissingFilesError:
    return MissingFilesError(
        f"this partial clone lacks {what}, and ctxscope never fetches. "
        "Run `git fetch --refetch --no-filter`, or clone without --filter."
    )


def last_commit(root: Path, path: str) -> str | None:
    """Return the newest commit that changed or deleted a path, if there is one."""
    try:
        found = run(root, "--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path)
    except GitError:
        return None
    return found.decode().strip() or None


def renamed_to(root: Path, path: str) -> str | None:
    """Return the name that a staged change, or else the last commit, gave to a file."""
    renames = ("-M", "-z", "--name-status", "--diff-filter=R")
    questions: list[tuple[str, ...]] = [("diff-index", "--cached", *renames, "HEAD")]
    if deleting := last_commit(root, path):
        questions.append(("diff-tree", "-r", "--no-commit-id", *renames, deleting))
    for question in questions:
        with suppress(GitError):
            fields = listed(root, *question)
            if new := dict(zip(fields[1::3], fields[2::3], strict=True)).get(path):
                return new
    return None


def _missing(root: Path, problem: str) -> GitError:
    advice = "If it is a branch, fetch it first: CI often makes a shallow clone of one branch."
    return GitError(f"{problem} {_SHALLOW_ADVICE if is_shallow(root) else advice}")
