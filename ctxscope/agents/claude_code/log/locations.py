"""This module finds where the client stores its logs, and those of its subagents."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.base import StoredLog
from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.agents.claude_code.settings import config_folder
from ctxscope.agents.folder_memo import once_for_each_path
from ctxscope.agents.jsonl import JsonLines
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import Json, as_object, as_text, parse

_TAIL = 256 << 10
_SUBAGENT_PREFIX = "agent-"
_COMPACTION_PREFIX = "agent-acompact-"
"""Such a file logs the request for a summary, which is no subagent."""
_SESSION_LOGS = "????????-????-????-????-????????????.jsonl"
_META_SUFFIX = ".meta.json"
LONGEST_LABEL = 80


class SubagentFile(NamedTuple):
    path: Path
    label: str
    type: str
    task: str

    @property
    def is_summary(self) -> bool:
        return self.path.name.startswith(_COMPACTION_PREFIX)


def log_folder() -> Path:
    return config_folder() / "projects"


def stored_logs() -> Iterator[StoredLog]:
    for pattern in ("*/*.jsonl", f"*/*/subagents/**/{_SUBAGENT_PREFIX}*.jsonl"):
        for path in log_folder().glob(pattern):
            yield StoredLog(path.stem, path, is_subagent_file(path))


@once_for_each_path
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


def subagent_files(log: Path, session: str) -> list[SubagentFile]:
    """List the subagents logged in a folder named after the session (2.1), or beside it (2.0)."""
    if is_subagent_file(log):
        return []
    found = [(path, first_record(path)) for path in _nested_subagents(log)]
    found += _subagents_by_session(log.parent).get(session, [])
    found.sort(key=lambda pair: (as_text(pair[1].get("timestamp")), pair[0]))
    once_each = {path.name: (path, first) for path, first in found}
    return [_subagent_file(path, first) for path, first in once_each.values()]


def related_files(log: Path) -> Iterator[Path]:
    """List a log's subagents, and the logs from which it may have copied some history."""
    first = first_record(log)
    session = as_text(first.get("sessionId"))
    beside = (path for path, _ in _subagents_by_session(log.parent).get(session, ()))
    for path in (*_nested_subagents(log), *beside):
        yield from (path, path.with_suffix(_META_SUFFIX))
    if is_subagent_file(log) and (parent := parent_log(log, session)):
        yield parent
    is_compacted = first.get("subtype") == "compact_boundary" or first.get("isCompactSummary")
    by_first_record = logs_by_first_record(log.parent)
    if first.get("parentUuid") or is_compacted:
        # A copy keeps its records' times, so an original may seem to have started later.
        yield from (path for logs in by_first_record.values() for path, _ in logs)
    else:
        yield from (path for path, _ in by_first_record.get(as_text(first.get("uuid")), ()))


@once_for_each_path
def logs_by_first_record(folder: Path) -> dict[str, list[tuple[Path, str]]]:
    """Group a folder's sessions, each with the time at which it started."""
    groups = defaultdict(list)
    for path in folder.glob(_SESSION_LOGS):
        first = first_record(path)
        groups[as_text(first.get("uuid"))].append((path, as_text(first.get("timestamp"))))
    return groups


def _nested_subagents(log: Path) -> Iterator[Path]:
    folder = f"{str(log).removesuffix(log.suffix)}/subagents"
    # Most sessions have no such folder, and this finds that out several times faster.
    return Path(folder).rglob(f"{_SUBAGENT_PREFIX}*.jsonl") if os.path.isdir(folder) else iter(())


@once_for_each_path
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
    """Return what a subagent was asked, from its first record."""
    asked = " ".join(as_text(block.get("text")) for block in content_of(first))
    return (as_text(first.get("subagentTask")) or asked).strip()


def _subagent_file(log: Path, first: Json) -> SubagentFile:
    meta: Json = {}
    with suppress(OSError, ValueError):
        meta = as_object(parse(log.with_suffix(_META_SUFFIX).read_bytes()))
    type_, task = one_line(as_text(meta.get("agentType"))), task_of(first)
    described = ": ".join(filter(None, (type_, as_text(meta.get("description")))))
    return SubagentFile(log, one_line(described or task, LONGEST_LABEL) or log.stem, type_, task)
