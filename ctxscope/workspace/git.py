"""This module asks git read-only questions. None of them runs a hook, a filter or a fetch."""

import os
from pathlib import Path

from ctxscope.model.errors import CtxscopeError

_SHALLOW_ADVICE = (
    "This is a shallow clone, which lacks older commits. Fetch them with `git fetch --unshallow`, "
    "or in GitHub Actions give actions/checkout `fetch-depth: 0`."
)


class GitError(CtxscopeError):
    """git refused, or is not installed."""


def run(root: Path, *arguments: str) -> bytes:
    import subprocess

    # Windows would otherwise run a git.exe that lies in the current folder. It reads this variable
    # from the process that starts git, so setting it for git alone would do nothing.
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    # A repository's own configuration can name a file-system monitor, which git would start.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
    environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, env=environment
        )
    except (OSError, ValueError) as error:
        raise GitError(f"cannot run git: {error}") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]} failed in {root}: {reason}")
    return done.stdout


def listed(root: Path, *arguments: str) -> list[str]:
    """Return the entries that a command prints with `-z`."""
    return os.fsdecode(run(root, *arguments)).split("\0")[:-1]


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


def _missing(root: Path, problem: str) -> GitError:
    is_shallow = run(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    advice = "If it is a branch, fetch it first: CI often makes a shallow clone of one branch."
    return GitError(f"{problem} {_SHALLOW_ADVICE if is_shallow else advice}")
