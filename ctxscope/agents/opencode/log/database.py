"""This module reads opencode's database, which also holds credentials and may be in use."""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line

T = TypeVar("T")

SESSION_TABLES = frozenset(
    {"session", "message", "part"}
    | {"session_v2", "session_message", "session_part", "instruction_state", "instruction_blob"}
)

_READABLE = SESSION_TABLES | {"sqlite_master"}
_HARMLESS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_TRANSACTION)
_PATIENCE_SECONDS = 1
_ATTEMPTS = 3


def read(path: Path, query: Callable[[sqlite3.Connection], T]) -> T:
    """Run queries on one state of the database. No connection outlives them."""
    for _ in range(_ATTEMPTS):
        before = _state(path)
        options = _options(path)
        try:
            with closing(_connect(path, options)) as connection:
                answer = query(connection)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if _state(path) == before:
                raise CtxscopeError(f"cannot read {path}: {_reason(error)}") from None
        else:
            # A read that took no lock stands only if the client did not write meanwhile.
            if "immutable" not in options or _state(path) == before:
                return answer
    raise CtxscopeError(f"cannot read {path}: it keeps changing; try again")


def _options(path: Path) -> str:
    """Even a read-only connection makes the `-wal` and `-shm` files, and writes to the second."""
    if os.path.exists(_beside(path, "-shm")) and os.path.exists(_beside(path, "-wal")):
        return "&readonly_shm=1"
    _, *journals = _state(path)
    return "" if any(journal and journal[0] for journal in journals) else "&immutable=1"


def _connect(path: Path, options: str) -> sqlite3.Connection:
    # SQLite refuses a host in the address, and takes a Windows share as part of the path.
    file = re.sub("^file://(?!/)", "file:////", path.absolute().as_uri())
    address = f"{file}?mode=ro{options}"
    connection = sqlite3.connect(address, timeout=_PATIENCE_SECONDS, uri=True, isolation_level=None)
    connection.text_factory = lambda text: text.decode(errors="replace")
    connection.set_authorizer(_authorise)
    connection.execute("BEGIN")
    return connection


def _authorise(action: int, table: str | None, *_: str | None) -> int:
    is_allowed = action in _HARMLESS or (action == sqlite3.SQLITE_READ and table in _READABLE)
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _beside(path: Path, suffix: str) -> str:
    """SQLite follows links before it looks for a database's other files."""
    return os.path.realpath(path) + suffix


def _state(path: Path) -> list[tuple[int, int] | None]:
    return [_size_and_time(_beside(path, suffix)) for suffix in ("", "-wal", "-journal")]


def _size_and_time(file: str) -> tuple[int, int] | None:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _reason(error: Exception) -> str:
    said = one_line(str(error))
    if "locked" in said:
        return "another program has locked it; try again"
    if said.startswith("no such"):
        return f"its tables are not as ctxscope knows them, so opencode may be newer ({said})"
    if "malformed" in said or "not a database" in said or isinstance(error, UnicodeDecodeError):
        return "the database is damaged"
    return said
