"""This module lists a branch's commits, with the files that each changed."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ctxscope.workspace import git

_START = "\x01"
_LATEST_TIME = 253_402_214_400
# These flags keep a repository's own settings from changing the output, or running a program.
_PLAIN = ("--no-show-signature", "--no-ext-diff", "--no-renames", "--no-relative", "--no-color")


class Commit(NamedTuple):
    position: int
    id: str
    parent: str | None
    time: datetime
    subject: str
    files: dict[str, bool]
    """This says of each changed file whether it is new or gone, and not only edited."""


def first_parent_commits(root: Path, head: str, since: float | None) -> list[Commit]:
    """List the oldest first. A merge has all that it brought to the branch."""
    period = [] if since is None else [f"--max-age={max(int(since), 0)}"]
    # --first-parent compares a merge with its first parent. With -m, log.diffMerges would decide.
    walk = ("--first-parent", "--root", "--reverse", "--ignore-submodules=none", *period)
    shape = ("--name-status", "-z", f"--format={_START}%H %ct %P{_START}%s")
    fields = iter(git.listed(root, "log", *_PLAIN, *walk, *shape, git.commit(root, head), "--"))
    commits: list[Commit] = []
    for field in fields:
        if field.startswith(_START):
            _, header, subject = field.split(_START, 2)
            id_, seconds, *parents = header.split()
            time = datetime.fromtimestamp(min(int(seconds), _LATEST_TIME), UTC)
            commits.append(Commit(len(commits), id_, next(iter(parents), None), time, subject, {}))
        else:
            commits[-1].files[next(fields)] = field.strip() != "M"
    return commits
