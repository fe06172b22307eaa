"""This module finds where the client stores its logs, and those of its subagents."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxscope.agents.base import StoredLog
from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.agents.claude_code.settings import config_folder
from ctxscope.agents.folder_memo import once_for_each_folder
from ctxscope.agents.jsonl import JsonLines
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import Json, as_object, as_text, parse

_TAIL = 256 << 10
_SUBAGENT_PREFIX = "agent-"
_COMPACTION_PREFIX = "agent-acompact-"
"""Such a file logs the request for a summary, which is no subagent."""


def log_folder() -> Path:
    return config_folder() / "projects"


def stored_logs() -> Iterator[StoredLog]:
    for pattern in ("*/*.jsonl", f"*/*/subagents/**/{_SUBAGENT_PREFIX}*.jsonl"):
        for path in log_folder().glob(pattern):
            yield StoredLog(path.stem, path, is_subagent_file(path))


def first_record(log: Path) -> Json:
    """Return the first record of the conversation, or an empty one."""
    try:
        return next((record for record in JsonLines(log).peek() if "cwd" in record), {})
    except CtxscopeError:
        return {}


def is_subagent_file(log: Path) -> bool:
    return log.name.startswith(_SUBAGENT_PREFIX)


def subagent_id(log: Path) -> str:
    return log.stem.removeprefix(_SUBAGENT_PREFIX)


def directory_of(log: Path) -> str | None:
    """Return where a session runs. One that was moved is filed under its new directory."""
    started_in = as_text(first_record(log).get("cwd"))
    if re.sub(r"[^A-Za-z0-9]", "-", started_in) == log.parent.name:
        return started_in
    for line in reversed(_last_lines(log)):
        with suppress(ValueError):
            record = as_object(parse(line))
            cwd = as_text(record.get("cwd"))
            if re.sub(r"[^A-Za-z0-9]", "-", cwd) == log.parent.name:
                return cwd
            if moved_to := as_text(record.get("relocatedCwd")):
                return moved_to
    return started_in or None


def parent_log(subagent: Path, session: str) -> Path | None:
    """Find the log of a subagent's session, beside it or above its `subagents` folder."""
    folders = (f.parent.parent for f in subagent.absolute().parents if f.name == "subagents")
    folder = next(folders, subagent.parent)
    path = folder / f"{session}.jsonl"
    return path if re.fullmatch(r"[\w-]{1,100}", session) and path.is_file() else None


def subagent_files(log: Path, session: str) -> list[tuple[Path, str]]:
    """List the subagents logged in a folder named after the session (2.1), or beside it (2.0).

    Each comes with a label.
    """
    if is_subagent_file(log):
        return []
    folder = log.with_suffix("") / "subagents"
    nested = [(path, first_record(path)) for path in folder.rglob(f"{_SUBAGENT_PREFIX}*.jsonl")]
    found = nested + _subagents_by_session(log.parent).get(session, [])
    found.sort(key=lambda pair: (as_text(pair[1].get("timestamp")), pair[0]))
    once_each = {path.name: (path, first) for path, first in found}
    return [
        (path, _description(path) or task_of(first) or path.stem)
        for path, first in once_each.values()
        if not path.name.startswith(_COMPACTION_PREFIX)
    ]


@once_for_each_folder
def _subagents_by_session(folder: Path) -> dict[str, list[tuple[Path, Json]]]:
    found: dict[str, list[tuple[Path, Json]]] = {}
    for path in folder.glob(f"{_SUBAGENT_PREFIX}*.jsonl"):
        first = first_record(path)
        found.setdefault(as_text(first.get("sessionId")), []).append((path, first))
    return found


def _last_lines(log: Path) -> list[bytes]:
    try:
        with log.open("rb") as file:
            file.seek(max(log.stat().st_size - _TAIL, 0))
            return file.read().split(b"\n")
    except OSError:
        return []


def task_of(first: Json) -> str:
    """Return a name for a subagent, from its first record."""
    asked = " ".join(as_text(block.get("text")) for block in content_of(first))
    return one_line(as_text(first.get("subagentTask")) or asked, 80)


def _description(log: Path) -> str:
    try:
        meta = as_object(parse(log.with_suffix(".meta.json").read_bytes()))
    except (OSError, ValueError):
        return ""
    names = (as_text(meta.get(key)) for key in ("agentType", "description"))
    return one_line(": ".join(filter(None, names)), 80)
