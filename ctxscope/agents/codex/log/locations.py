"""This module finds where Codex stores its rollouts, and how they refer to each other."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import StoredLog
from ctxscope.agents.codex.facts import DEFAULT_ROLE
from ctxscope.agents.codex.settings import home
from ctxscope.agents.folder_memo import once_for_each_path
from ctxscope.agents.jsonl import JsonLines
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.workspace.paths import is_local

_FOLDERS = ("sessions", "archived_sessions")
_UUID_LENGTH = 36
_INSTRUCTION_FILES = ("AGENTS.md", "AGENTS.override.md")


def id_of(rollout: Path) -> str:
    """Return the last UUID in its name. A rewind's file also names the thread it continues."""
    return rollout.name.partition(".jsonl")[0][-_UUID_LENGTH:]


def meta_of(rollout: Path) -> Json:
    try:
        first = next(JsonLines(rollout).peek(), {})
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
    return next((path for path in _within(_store_of(near)) if id_of(path) == thread), None)


def related_files(rollout: Path) -> Iterator[Path]:
    """List a thread's subagents, the threads that each grew from, and its instruction files.

    A rollout joins its instruction files unnamed, so they are told apart by those on disk.
    """
    folders = {home()}
    waiting = [(rollout, True)]
    seen = {rollout}
    while waiting:
        path, is_billed = waiting.pop()
        meta = meta_of(path)
        base = as_object(meta.get("history_base")).get("thread_id")
        earlier = map(as_text, (base, meta.get("forked_from_id"), parent_of(meta)))
        linked = [(find(thread, path), False) for thread in earlier if thread]
        if is_billed:
            linked += ((child, True) for child, _ in subagents(path, as_text(meta.get("id"))))
        for other, is_child in linked:
            if other and other not in seen:
                seen.add(other)
                waiting.append((other, is_child))
        if is_local(cwd := Path(as_text(meta.get("cwd")))):
            folders |= {cwd, *cwd.parents}
    yield from seen
    yield from (folder / name for folder in folders for name in _INSTRUCTION_FILES)


def role_of(rollout: Path) -> str:
    """Return the type of a subagent."""
    meta = meta_of(rollout)
    spawn = as_object(as_object(as_object(meta.get("source")).get("subagent")).get("thread_spawn"))
    return one_line(as_text(meta.get("agent_role") or spawn.get("agent_role"))) or DEFAULT_ROLE


def subagents(rollout: Path, thread: str) -> list[tuple[Path, str]]:
    """List the rollouts that a thread started, each with a label."""
    return _subagents_by_parent(_store_of(rollout)).get(thread, []) if thread else []


@once_for_each_path
def _subagents_by_parent(store: Path) -> dict[str, list[tuple[Path, str]]]:
    found: dict[str, list[tuple[Path, str]]] = {}
    once_each = {id_of(path): path for path in sorted(_within(store), key=lambda path: path.name)}
    for id_, path in once_each.items():
        meta = meta_of(path)
        label = one_line(as_text(meta.get("agent_path"))) or id_
        found.setdefault(parent_of(meta), []).append((path, label))
    return found


def _rollouts(folder: Path) -> Iterator[Path]:
    return (path for name in _FOLDERS for path in (folder / name).rglob("rollout-*.jsonl*"))


def _store_of(rollout: Path) -> Path:
    """Return the folder of sessions that a rollout lies in, or else its own folder."""
    folders = (folder for folder in rollout.absolute().parents if folder.name in _FOLDERS)
    return next(folders, rollout.parent)


@once_for_each_path
def _within(store: Path) -> list[Path]:
    return list(
        _rollouts(store.parent) if store.name in _FOLDERS else store.glob("rollout-*.jsonl*")
    )
