"""This module finds where Codex stores its rollouts, and how they refer to each other."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import StoredLog
from ctxscope.agents.codex.settings import home
from ctxscope.agents.jsonl import JsonLines
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Subagent
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import Json, as_object, as_text

_FOLDERS = ("sessions", "archived_sessions")
_UUID_LENGTH = 36


def id_of(rollout: Path) -> str:
    """Return the last UUID in its name. A rewind's file also names the thread it continues."""
    return rollout.name.partition(".jsonl")[0][-_UUID_LENGTH:]


def meta_of(rollout: Path) -> Json:
    try:
        first = next((record for _, record in JsonLines(rollout).scan()), {})
    except CtxscopeError:
        return {}
    return as_object(first.get("payload")) if first.get("type") == "session_meta" else {}


def parent_of(meta: Json) -> str:
    """Return the thread that started a subagent."""
    spawn = as_object(as_object(as_object(meta.get("source")).get("subagent")).get("thread_spawn"))
    return as_text(meta.get("parent_thread_id") or spawn.get("parent_thread_id"))


def stored_logs() -> Iterator[StoredLog]:
    for path in _rollouts(home()):
        is_subagent = "subagent" in as_object(meta_of(path).get("source"))
        yield StoredLog(id_of(path), path, is_subagent)


def find(thread: str, near: Path) -> Path | None:
    return next((path for path in _around(near) if id_of(path) == thread), None)


def subagents(rollout: Path, thread: str) -> list[Subagent]:
    # Names start with the time, and a subagent starts after its parent.
    later = (path for path in _around(rollout) if path.name[:27] >= rollout.name[:27])
    metas = ((path, meta_of(path)) for path in sorted(later, key=lambda path: path.name))
    return [
        Subagent(ref=str(path), label=one_line(as_text(meta.get("agent_path"))) or id_of(path))
        for path, meta in metas
        if thread and parent_of(meta) == thread
    ]


def _rollouts(folder: Path) -> Iterator[Path]:
    return (path for name in _FOLDERS for path in (folder / name).rglob("rollout-*.jsonl*"))


def _around(rollout: Path) -> Iterator[Path]:
    """List the rollouts of the store that this one lies in, or else those beside it."""
    inside = next(
        (folder for folder in rollout.absolute().parents if folder.name in _FOLDERS), None
    )
    return _rollouts(inside.parent) if inside else rollout.parent.glob("rollout-*.jsonl*")
