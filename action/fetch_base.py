"""This module fetches what a shallow or partial checkout lacks for a comparison with its base."""

import os
import subprocess

_FETCHED = "refs/ctxscope/base"
_EXTRA_DEPTHS = (1, 50, 500, 2**30)


def _git(*arguments: str) -> str | None:
    """Return the output, or None if the command fails."""
    # Windows would otherwise run a git.exe that the pull request put in the checkout.
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    try:
        done = subprocess.run(["git", *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:  # A job's container may have no git.
        return None
    return None if done.returncode else done.stdout.decode(errors="replace").strip()


def _commit(revision: str) -> str | None:
    return _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def fetch_base(base: str) -> str:
    """Return a name of the base that git knows. If there is none, `check` says what is wrong."""
    head = _commit("HEAD")
    if not head or _has_merge_base(base):
        return base
    is_shallow = _git("rev-parse", "--is-shallow-repository") == "true"
    known = int(_git("rev-list", "--count", "--first-parent", "HEAD") or 1)
    is_relative = base.startswith(("HEAD~", "HEAD^"))
    wanted = _commit(base) or base.removeprefix("refs/remotes/").removeprefix("origin/")
    refspecs = [head] if is_relative else [head, f"+{wanted}:{_FETCHED}"]
    for extra in _EXTRA_DEPTHS:
        # A depth would make a whole clone shallow.
        depth = [f"--depth={known + extra}"] if is_shallow else []
        options = ("--no-tags", "--no-recurse-submodules", *depth)
        if _git("fetch", *options, "origin", *refspecs) is None:
            print("::warning::git could not fetch the base from origin")
            break
        fetched = base if _commit(base) or is_relative else _FETCHED
        if _has_merge_base(fetched) or not is_shallow or extra == _EXTRA_DEPTHS[-1]:
            return fetched
    return base


def _has_merge_base(base: str) -> bool:
    """A history that is cut off above the commit found could hide a newer one."""
    commit = _commit(base)
    found = commit and _git("merge-base", commit, "HEAD")
    if not (commit and found):
        return False
    return found == commit or not _git("rev-list", "--max-parents=0", commit, "HEAD", f"^{found}")


def fetch_files(base: str) -> bool:
    """In a partial clone, fetch the files of the two revisions, and return True."""
    if _git("config", "--get", "remote.origin.promisor") != "true":
        return False
    nothing = _git("hash-object", "-t", "tree", "--stdin") or ""
    merge_base = _git("merge-base", "--end-of-options", base, "HEAD") if base else None
    for revision in filter(None, ("HEAD", merge_base)):
        # A diff asks for all the files that it lacks at once.
        _git("diff", "--shortstat", "--no-ext-diff", "--no-textconv", nothing, revision)
    return True
