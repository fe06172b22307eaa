"""This module runs `ctxscope check` for the Action, and hands its results to GitHub."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from action.comment import PullRequest, update_comment
from action.fetch_base import fetch_base, fetch_files

_CANNOT_TELL = 2
_STOPPED = "The context budgets could not be checked. The job's log says why.\n"


def main() -> int:
    token = os.environ.pop("TOKEN", "")
    is_warn_only, wants_comment = _switch("WARN_ONLY"), _switch("COMMENT")
    base, config = os.environ.get("BASE", ""), os.environ.get("CONFIG", "")
    base = base and fetch_base(base)
    check = [sys.executable, "-I", "-X", "utf8", "-m", "ctxscope", "check"]
    check += [f"--{flag}={value}" for flag, value in (("base", base), ("config", config)) if value]
    check += ["--warn-only"] if is_warn_only else []
    data = _printed(check, "json")
    if data is None and fetch_files(base):
        data = _printed(check, "json")
    result = json.loads(data or "{}")
    report = _printed(check, "markdown") or _STOPPED
    _append("GITHUB_STEP_SUMMARY", report)
    outputs = {
        "ok": json.dumps(result.get("ok", False)),
        "changes": str(len({change["path"] for change in result.get("changes", ())})),
        "report": _saved(report, ".md"),
        "json": _saved(data, ".json") if data else "",
    }
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    if wants_comment:
        _comment(token, config, report, may_add=not result.get("unaffected"))
    sys.stdout.flush()
    return subprocess.run([*check, "--format=github"]).returncode


def _switch(name: str) -> bool:
    value = os.environ.get(name, "false")
    if value not in ("true", "false"):
        print(f"::error::{name.lower().replace('_', '-')} must be true or false")
        sys.exit(_CANNOT_TELL)
    return value == "true"


def _printed(check: list[str], format_: str) -> str | None:
    """The last run repeats any error, so this one keeps quiet."""
    done = subprocess.run([*check, f"--format={format_}"], capture_output=True, encoding="utf-8")
    return done.stdout if done.returncode != _CANNOT_TELL and done.stdout else None


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8", newline="\n") as file:
            file.write(text)


def _saved(text: str, suffix: str) -> str:
    handle, path = tempfile.mkstemp(suffix, "ctxscope-", os.environ.get("RUNNER_TEMP"))
    with os.fdopen(handle, "w", encoding="utf-8", newline="\n") as file:
        file.write(text)
    return path


def _comment(token: str, config: str, report: str, *, may_add: bool) -> None:
    """A comment that cannot be written never changes the verdict."""
    if not (number := os.environ.get("PULL_REQUEST")):
        return
    url = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}"
    # Each check of a workflow keeps a comment of its own.
    scope = f"{os.environ.get('DIRECTORY', '.')}\n{config}".encode()
    marker = f"<!-- ctxscope {hashlib.sha256(scope).hexdigest()[:12]} -->"
    try:
        update_comment(PullRequest(url, int(number), token), marker, report, may_add=may_add)
    except HTTPError as error:
        advice = " It needs `pull-requests: write`, which a fork's pull request does not get."
        is_refused = error.code in (401, 403, 404)
        print(f"::warning::GitHub refused the comment ({error.code}).{advice * is_refused}")
    except (OSError, ValueError, HTTPException) as error:
        print(f"::warning::The comment was not written ({type(error).__name__}).")
