"""This module selects one session's rows, from the tables of either generation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from ctxscope.agents.base import LogAddress, StoredLog
from ctxscope.agents.opencode.log.database import read
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import as_count, as_object, as_text, parse

_YEAR_9000 = 221_845_392_000_000
_SESSIONS = ("session", "session_v2")
_DATA = "CAST(data AS BLOB)"
_ROWS = {
    "message": ("id, '', 0", "time_created, id"),
    "part": ("message_id, '', 0", "id"),
    "session_message": ("id, type, seq", "seq"),
    "session_part": ("message_id, '', 0", "ordinal"),
}


class SessionRow(NamedTuple):
    id: str
    parent: str
    directory: str
    title: str
    version: str
    agent: str
    created: int
    updated: int


class Row(NamedTuple):
    """A row holds a message or one of its parts. Only opencode 2 gives a type and a position."""

    message: str
    type: str
    position: int
    time: int
    data: bytes


class Instructions(NamedTuple):
    """opencode 2 has put these values in its system prompt since a position."""

    since: int = 0
    values: Mapping[str, bytes] = {}


class StoredSession(NamedTuple):
    session: SessionRow
    rows: Mapping[str, Sequence[Row]]
    """These are listed by table."""
    instructions: Instructions
    stamps: Mapping[SessionRow, object]
    """These change with the session, and with each of its children."""
    others: int
    """If no session was named, the database holds this many more."""


class Tables:
    def __init__(self, connection: Connection, path: Path) -> None:
        self._connection = connection
        self._path = path
        listed = self._select("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
        self._definitions = dict(listed)
        self._names = set(self._definitions)
        self._session_tables = [name for name in _SESSIONS if name in self._names]
        is_unknown = any(str(name).startswith("session_v") for name in self._names - {*_SESSIONS})
        if is_unknown or (self._names and not self._session_tables):
            raise CtxscopeError(
                f"cannot read {path}: its tables are not as ctxscope knows them, "
                "so opencode may be newer"
            )

    @property
    def holds_messages(self) -> bool:
        return {"message", "part"} <= self._names or "session_message" in self._names

    def sessions(self, where: str = "1", *values: str) -> list[SessionRow]:
        """An upgrade copies each session, and either generation may go on with it."""
        found = [
            _session_row(row)
            for table in self._session_tables
            for row in self._select(f"{self._columns(table)} WHERE {where}", *values)
        ]
        found.sort(key=lambda session: session.updated)
        return list({session.id: session for session in found if session.id}.values())

    def _columns(self, table: str) -> str:
        """Early databases do not name a session's agent."""
        agent = "agent" if re.search(r"\bagent\b", as_text(self._definitions[table])) else "''"
        texts = f"id, parent_id, directory, title, version, {agent}"
        return f"SELECT {texts}, time_created, time_updated FROM {table}"

    def stored(self, thread: str | None) -> StoredSession:
        if thread is None:
            found = sorted((s for s in self.sessions() if not s.parent), key=lambda s: s.updated)
        else:
            found = self.sessions("id = ?", well_formed(thread))
        if not found:
            named = "" if thread is None else f" and no subagent {one_line(thread)!r}"
            raise CtxscopeError(f"{self._path} holds no session{named}")
        session = found[-1]
        rows = {table: self._rows(table, session.id) for table in _ROWS}
        stamps = self.stamps(session.id)
        return StoredSession(session, rows, self._instructions(session.id), stamps, len(found) - 1)

    def stamps(self, id_: str) -> dict[SessionRow, object]:
        sessions = (*self.sessions("id = ?", id_), *self.sessions("parent_id = ?", id_))
        return {each: tuple(map(self._stamp, self.family(each))) for each in sessions}

    def family(self, session: SessionRow) -> list[SessionRow]:
        """List a session, and all that it started directly or through others."""
        family = [session]
        seen = {session.id}
        for member in family:
            children = [s for s in self.sessions("parent_id = ?", member.id) if s.id not in seen]
            seen.update(child.id for child in children)
            family += children
        return family

    def _stamp(self, session: SessionRow) -> object:
        """These columns come before a row's data, so a live view can ask often."""
        query = "SELECT count(*), total(time_updated) FROM {} WHERE session_id = ?"
        tables = (table for table in _ROWS if table in self._names)
        return session, tuple(self._select(query.format(table), session.id)[0] for table in tables)

    def _rows(self, table: str, id_: str) -> list[Row]:
        if table not in self._names:
            return []
        keys, order = _ROWS[table]
        query = f"SELECT {keys}, time_created, {_DATA} FROM {table} WHERE session_id = ?"
        return [
            Row(as_text(key), as_text(type_), as_count(at), as_milliseconds(time), data or b"")
            for key, type_, at, time, data in self._select(f"{query} ORDER BY {order}", id_)
        ]

    def _instructions(self, id_: str) -> Instructions:
        if not {"instruction_state", "instruction_blob"} <= self._names:
            return Instructions()
        query = "SELECT epoch_start, CAST(initial_values AS BLOB) FROM instruction_state"
        for since, hashes in self._select(f"{query} WHERE session_id = ?", id_):
            with suppress(ValueError):
                named = as_object(parse(hashes or b"")).items()
                values = {key: self._value(as_text(hash_)) for key, hash_ in named}
                return Instructions(as_count(since), values)
        return Instructions()

    def _value(self, hash_: str) -> bytes:
        query = "SELECT CAST(value AS BLOB) FROM instruction_blob WHERE hash = ?"
        return b"".join(value or b"" for (value,) in self._select(query, well_formed(hash_)))

    def _select(self, query: str, *values: str) -> list[Any]:
        return self._connection.execute(query, values).fetchall()


def _session_row(row: Sequence[object]) -> SessionRow:
    return SessionRow._make((*map(as_text, row[:-2]), *map(as_milliseconds, row[-2:])))


def as_milliseconds(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < _YEAR_9000 else 0


def holds_sessions(path: Path) -> bool:
    try:
        return read(path, lambda connection: Tables(connection, path).holds_messages)
    except CtxscopeError:
        return False


def stored_logs(path: Path) -> Iterator[StoredLog]:
    for each in read(path, lambda connection: Tables(connection, path).sessions()):
        name = one_line(each.id)
        yield StoredLog(name, path, bool(each.parent), each.id, each.updated / 1000, each.directory)


def stored_session(address: LogAddress) -> StoredSession:
    return read(address.path, lambda opened: Tables(opened, address.path).stored(address.thread))


def stamps(path: Path, id_: str) -> dict[SessionRow, object]:
    return read(path, lambda connection: Tables(connection, path).stamps(id_))


def stored_family(address: LogAddress) -> Iterator[StoredSession]:
    first = stored_session(address)
    yield first
    family = read(address.path, lambda opened: Tables(opened, address.path).family(first.session))
    yield from (stored_session(address._replace(thread=member.id)) for member in family[1:])
