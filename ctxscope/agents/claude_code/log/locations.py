"""This module finds where the client stores its logs, and those of its subagents."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import StoredLog
from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.agents.claude_code.settings import config_folder
from ctxscope.agents.jsonl import JsonLines
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Subagent
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import Json, as_object, as_text, parse

_SUBAGENT_PREFIX = "agent-"
_COMPACTION_PREFIX = "agent-acompact-"
"""Such a file logs the request for a summary, which is no subagent."""


def log_folder() -> Path:
    return config_folder() / "projects"


def stored_logs() -> Iterator[StoredLog]:
    for pattern in ("*/*.jsonl", "*/*/subagents/*.jsonl"):
        for path in log_folder().glob(pattern):
            yield StoredLog(path.stem, path, path.name.startswith(_SUBAGENT_PREFIX))


def first_record(log: Path) -> Json:
    """Return the first record of the conversation, or an empty one."""
    try:
        return next((record for _, record in JsonLines(log).scan() if "cwd" in record), {})
    except CtxscopeError:
        return {}


def subagent_files(log: Path, session: str) -> list[Subagent]:
    """List the subagents logged in a folder named after the session (2.1), or beside it (2.0)."""
    if log.name.startswith(_SUBAGENT_PREFIX):
        return []
    pattern = f"{_SUBAGENT_PREFIX}*.jsonl"
    nested = [
        (path, first_record(path)) for path in (log.with_suffix("") / "subagents").rglob(pattern)
    ]
    beside = ((path, first_record(path)) for path in log.parent.glob(pattern))
    found = nested + [(path, first) for path, first in beside if first.get("sessionId") == session]
    found.sort(key=lambda pair: (as_text(pair[1].get("timestamp")), pair[0]))
    return [
        Subagent(ref=str(path), label=_description(path) or task_of(first) or path.stem)
        for path, first in found
        if not path.name.startswith(_COMPACTION_PREFIX)
    ]


def task_of(first: Json) -> str:
    """Return a name for a subagent, from its first record."""
    return one_line(" ".join(as_text(block.get("text")) for block in content_of(first)), 80)


def _description(log: Path) -> str:
    try:
        meta = as_object(parse(log.with_suffix(".meta.json").read_bytes()))
    except (OSError, ValueError):
        return ""
    names = (as_text(meta.get(key)) for key in ("agentType", "description"))
    return one_line(": ".join(filter(None, names)), 80)
