"""This module opens the log, session or directory that a reference names."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Self

from ctxscope.agents import registry
from ctxscope.agents.base import LogAddress, LogStore
from ctxscope.agents.jsonl import JsonLines, whole_json
from ctxscope.assembly import discovery, references
from ctxscope.assembly.discovery import DiscoveredLog
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession
from ctxscope.model.document import Document
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Session
from ctxscope.wire.json_values import Json

DEMO_LOG = Path(__file__).parent.parent / "demo" / "session.jsonl"

LAST_TURN = -1

_BYTES_SNIFFED = 4096
_RECORDS_SNIFFED = 200
_RECORDS_CHECKED_FOR_A_LOOKALIKE = 5
_LARGEST_DIAGNOSED = 16 << 20
_LIVE_SECONDS = 300
_CANDIDATES_LISTED = 8
_SHORTEST_SURE_ID = 4

_BODIES_REF = "request"


class OpenedSession(NamedTuple):
    session: LogSession
    turn: int = LAST_TURN
    """A turn that the reference names is counted from the start."""
    notices: tuple[str, ...] = ()
    """These tell the user what was chosen on their behalf."""

    @property
    def short_ref(self) -> str:
        return self.session.short_ref

    def document(self) -> Document:
        return self.session.document(self.turn)

    def as_it_stands(self) -> Self:
        """Unless a turn is named, count a compaction that no request has followed yet."""
        if self.turn == LAST_TURN:
            self.session.include_pending_turn()
        return self

    def require_log(self, needed_by: str) -> LogSession:
        if self.session.is_repo_view:
            raise CtxscopeError(" ".join([*self.notices[:1], f"{needed_by} needs a session."]))
        return self.session


def open_ref(ref: str | None, options: Options) -> OpenedSession:
    opened = open_unchecked(ref, options)
    refuse_unused_flags(options, opened.session)
    return opened


def open_unchecked(ref: str | None, options: Options) -> OpenedSession:
    """Open like `open_ref`, without rejecting repo-view flags on a log."""
    source, turn = references.parse(ref)
    if source:
        session = _open_named(source, options)
        notices: tuple[str, ...] = ()
        session.short_ref = source
    else:
        session, notices = _open_default(options)
        # With no reference, a later command finds the same session unless --agent chose it.
        session.short_ref = session.id if options.agent else ""
    return OpenedSession(session, LAST_TURN if turn is None else session.number(turn), notices)


def refuse_unused_flags(options: Options, *sessions: Session) -> None:
    if options.shapes_a_repo_view and not any(session.is_repo_view for session in sessions):
        raise CtxscopeError(
            "--read, --prompt, --rev and --project-only apply to a directory, not a log"
        )


def open_discovered(found: DiscoveredLog, options: Options) -> LogSession:
    return LogSession(found.ref, found.agent, found.open(options.progress), options)


def _open_named(source: str, options: Options) -> LogSession:
    if source == references.DEMO:
        return _open_file(LogAddress(DEMO_LOG), source, options)
    address = LogAddress.of(os.path.expanduser(source))
    if os.path.isdir(address.path):
        return _open_repo(address.path, options)
    if os.path.exists(address.path):
        return _open_file(address, source, options)
    found = _by_id(str(address.path) if address.thread else source, options)
    if address.thread:
        return _open_file(LogAddress(found.log.path, address.thread), source, options)
    return open_discovered(found, options)


def _open_repo(directory: Path, options: Options) -> LogSession:
    from ctxscope.assembly.repo.view import open_repo

    return open_repo(directory, options)


def _open_file(address: LogAddress, ref: str, options: Options) -> LogSession:
    agent, store = _recognise(address.path, options)
    return LogSession(ref, agent, store.open_at(address, options.progress), options)


def _recognise(path: Path, options: Options) -> tuple[str, LogStore]:
    if not path.is_file():
        raise CtxscopeError(f"{path} is not a regular file; save the log to one first")
    file = JsonLines(path)
    stores = registry.stores(options.agent)
    start = _first_bytes(path)
    for agent, store in stores.items():
        if store.recognises_file(start, path):
            return agent, store
    records = 0
    for records, record in enumerate(_first_records(file), 1):  # noqa: B007
        for agent, store in stores.items():
            if store.recognises(record):
                _refuse_a_lookalike(path, store, record)
                return agent, store
    if not records and not file.warnings:
        raise CtxscopeError(f"{path} is empty")
    names = ", ".join(stores)
    cause = "its records are of another kind" if records else _why_not_json(path)
    raise CtxscopeError(f"{path} is not a log that ctxscope reads ({names}): {cause}")


def _first_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_BYTES_SNIFFED)
    except OSError as error:
        raise CtxscopeError(f"cannot read {path}: {error.strerror}") from None


def _refuse_a_lookalike(path: Path, store: LogStore, recognised: Json) -> None:
    first = islice(JsonLines(path).peek(), _RECORDS_CHECKED_FOR_A_LOOKALIKE)
    if name := next(filter(None, map(store.lookalike, chain([recognised], first))), None):
        raise CtxscopeError(f"{path} is {name}, which ctxscope does not read")


def _why_not_json(path: Path) -> str:
    """A request that was edited by hand usually has one slip, which is worth pointing at."""
    cause = "no line of it is a JSON object in UTF-8"
    try:
        if path.stat().st_size <= _LARGEST_DIAGNOSED:
            json.loads(path.read_text("utf-8-sig"))
    except json.JSONDecodeError as error:
        return f"{cause}, nor is the whole (line {error.lineno}: {error.msg})"
    except (OSError, ValueError, RecursionError):
        pass
    return cause


def _first_records(file: JsonLines) -> Iterator[Json]:
    yield from (record for _, record in islice(file.scan(), _RECORDS_SNIFFED))
    if whole := whole_json(file.path):
        yield whole


def _by_id(wanted: str, options: Options) -> DiscoveredLog:
    faults: list[str] = []
    logs = discovery.all_logs(options.agent, faults)
    key = wanted.lower()
    exact = [found for found in logs if found.log.id.lower() == key]
    matches = exact[:1] or [
        found
        for found in logs
        if found.log.id.lower().startswith(key) or found.log.id.lower().endswith(key)
    ]
    if not matches:
        raise CtxscopeError(
            f"{wanted} is not a file, and no session id in {discovery.searched(options.agent)} "
            "starts or ends with it; `ctxscope sessions --all` lists them"
            + "".join(f"\n{fault}" for fault in faults)
        )
    if len(matches) > 1:
        listed = "".join(f"\n  {found.log.id}" for found in matches[:_CANDIDATES_LISTED])
        raise CtxscopeError(f"{wanted} matches {len(matches)} sessions, newest first:{listed}")
    return matches[0]


def _open_default(options: Options) -> tuple[LogSession, tuple[str, ...]]:
    """Open the project's last-written session that has made a request, or else the repo view."""
    if options.shapes_a_repo_view:
        return _open_repo(Path(), options), ()
    faults: list[str] = []
    logs = discovery.project_logs(Path.cwd(), options.agent, faults)
    for found in logs:
        session = open_discovered(found, options)
        if session.has_turns:
            recent = time.time() - _LIVE_SECONDS
            live = [log.log.id for log in logs if log is not found and log.written > recent]
            notices = [f"This project's latest session is {found.log.id}."]
            if live:
                notices.append(f"These are also active: {', '.join(live[:_CANDIDATES_LISTED])}.")
            return session, (*notices, *faults)
    looked, advice = discovery.nothing_found(Path.cwd(), options.agent)
    shown = f"This is what a new session would send. {advice}"
    return _open_repo(Path(), options), (looked, shown, *faults)


def is_reference(word: str) -> bool:
    """Say whether a word names a source or a turn, rather than a text or a file to look for."""
    source = references.parse(word).source
    if source is None or source == references.DEMO or os.path.isdir(source):
        return True
    if os.path.exists(path := LogAddress.of(source).path):
        return is_log(path)
    try:
        _by_id(source, Options())
    except CtxscopeError:
        return False
    return len(source) >= _SHORTEST_SURE_ID


def is_log(path: Path) -> bool:
    try:
        _recognise(path, Options())
    except CtxscopeError:
        return False
    return True


def open_bodies(bodies: Sequence[object], options: Options) -> OpenedSession:
    """Open request bodies that a program holds in memory."""
    for agent, store in registry.stores(options.agent).items():
        if log := store.open_bodies(_BODIES_REF, bodies):
            return OpenedSession(LogSession(_BODIES_REF, agent, log, options))
    raise CtxscopeError(f"{options.agent} reads no request bodies; leave the agent out")
