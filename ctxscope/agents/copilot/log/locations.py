"""This module finds where the client stores its logs, and what lies beside each."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxscope.agents.base import StoredLog
from ctxscope.agents.jsonl import start_of
from ctxscope.wire.json_values import as_object, as_text, parse

_NAME = re.compile(r"""^name: (["']?)([^|>\r\n].*?)\1\r?$""", re.MULTILINE)


def home() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot").absolute()


def log_folder() -> Path:
    return home() / "session-state"


def stored_logs() -> Iterator[StoredLog]:
    """Older clients give a session a file, and no folder."""
    yield from (StoredLog(path.parent.name, path) for path in log_folder().glob("*/events.jsonl"))
    yield from (StoredLog(path.stem, path) for path in log_folder().glob("*.jsonl"))


def directory_of(log: Path) -> str | None:
    with suppress(ValueError):
        first = as_object(parse(start_of(log).partition(b"\n")[0]))
        return as_text(as_object(as_object(first.get("data")).get("context")).get("cwd")) or None
    return None


def workspace_file(log: Path) -> Path:
    return log.with_name("workspace.yaml")


def title(log: Path) -> str:
    named = _NAME.search(start_of(workspace_file(log)).decode(errors="replace"))
    if not named:
        return ""
    quote, text = named.groups()
    if quote == '"':
        with suppress(ValueError):  # YAML's usual escapes are those of JSON.
            return as_text(parse(f'"{text}"'.encode()))
    return text.replace("''", "'") if quote == "'" else text
