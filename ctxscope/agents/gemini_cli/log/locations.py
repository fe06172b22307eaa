"""This module finds where the client stores its logs, and which project each belongs to."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import StoredLog
from ctxscope.agents.jsonl import start_of

_SESSION_ID = re.compile(r'"sessionId":\s*"([\w-]+)"')
_START = 4096


def home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())


def log_folder() -> Path:
    return home() / ".gemini" / "tmp"


def stored_logs() -> Iterator[StoredLog]:
    for pattern in ("*/chats/*.jsonl", "*/chats/*.json", "*/chats/*/*.jsonl"):
        for path in log_folder().glob(pattern):
            # Resuming a single-JSON session carries it on in a JSON Lines file beside it.
            if path.suffix == ".jsonl" or not path.with_suffix(".jsonl").exists():
                named = _SESSION_ID.search(_start_of(path))
                yield StoredLog(named[1] if named else path.stem, path, path.parent.name != "chats")


def project_root(log: Path) -> str | None:
    """Return the directory that the session started in, which the client calls its root."""
    chats = next((folder for folder in log.absolute().parents[:2] if folder.name == "chats"), None)
    if not chats:
        return None
    if recorded := _start_of(chats.parent / ".project_root").strip():
        return recorded
    # Older clients keep only a hash, which can be checked against where we are but not undone.
    near = (Path.cwd(), *Path.cwd().parents)
    hashes = {hashlib.sha256(os.fsencode(folder)).hexdigest(): str(folder) for folder in near}
    return hashes.get(chats.parent.name)


def subagents(log: Path, session: str) -> list[Path]:
    files = (file for file in log.parent.glob("*/*.jsonl") if file.parent.name == session)
    return sorted(files)


def related_files(log: Path) -> Iterator[Path]:
    yield from (folder / ".project_root" for folder in log.absolute().parents[1:3])
    if named := _SESSION_ID.search(_start_of(log)):
        yield from subagents(log, named[1])


def _start_of(file: Path) -> str:
    return start_of(file, _START).decode("utf-8-sig", "replace")
