"""This module finds the replies that a log copied from another, with no mark to say so.

Forks and side questions repeat their parent's records, usage included. Only the log that first held
a reply counts it as a turn, so that it is billed once.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxscope.agents.claude_code.log import locations
from ctxscope.agents.claude_code.log.index import Index, RecordRole, Reply
from ctxscope.agents.claude_code.log.sources import IndexedFile
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import no_progress
from ctxscope.wire.json_values import Json, as_text, as_time


def copied_replies(log: IndexedFile, parent: Index | None) -> set[str]:
    """`parent` is the index of a subagent's session, if the caller has it."""
    # A client with a ledger marks what it copies.
    if log.start or log.index.request_rows or not log.index.reply_rows:
        return set()
    if locations.is_subagent_file(log.path):
        parent = parent or _index_of_parent(log)
        return _shared_replies(log.index, parent) if parent else set()
    copied = set()
    for path in _logs_that_may_overlap(log):
        with suppress(CtxscopeError):
            other = IndexedFile(path, no_progress)
            if _session_of(other) != _session_of(log) and _age(other) < _age(log):
                copied |= _shared_replies(log.index, other.index)
    return copied


def _index_of_parent(log: IndexedFile) -> Index | None:
    path = locations.parent_log(log.path, _session_of(log))
    with suppress(CtxscopeError):
        return IndexedFile(path, no_progress).index if path else None
    return None


def _shared_replies(index: Index, earlier: Index) -> set[str]:
    shared = index.reply_rows.keys() & earlier.reply_rows.keys()
    return {id_ for id_ in shared if _is_a_copy(index.replies[id_], earlier.replies[id_])}


def _is_a_copy(reply: Reply, original: Reply) -> bool:
    """An id alone proves nothing, since some gateways use the same ones in every session."""
    is_counted_there = not original.inherited and not original.nodes[0].sidechain
    return is_counted_there and (reply.size in (0, original.size) or reply.time == original.time)


def _logs_that_may_overlap(log: IndexedFile) -> Iterator[Path]:
    """A copy starts where its original does, or at one of the original's compactions."""
    first = log.index.nodes[0]
    starts_midway = bool(first.parent) or first.role in (RecordRole.BOUNDARY, RecordRole.SUMMARY)
    by_first_record = locations.logs_by_first_record(log.path.parent)
    yield from (path for path, _ in by_first_record.get(first.uuid, ()) if path != log.path)
    if starts_midway:
        reply_id, reply = next(iter(log.index.replies.items()))
        for uuid, logs in by_first_record.items():
            earlier = (
                path for path, started in logs if uuid != first.uuid and started < reply.time
            )
            yield from (path for path in earlier if _holds(path, reply_id, reply.time))


def _holds(path: Path, reply_id: str, time: str) -> bool:
    sent = as_time(time)
    needle = reply_id.encode(errors="replace")
    try:
        if sent and path.stat().st_mtime < sent.timestamp():
            return False
        with path.open("rb") as lines:
            return any(needle in line for line in lines)
    except OSError:
        return False


def _session_of(log: IndexedFile) -> str:
    """Copied records can keep the id of the session that they came from, so take the last."""
    last: Json = log.file.read([log.index.nodes[-1].span])[0] if log.index.nodes else {}
    return as_text(last.get("sessionId"))


def _age(log: IndexedFile) -> tuple[list[str], str]:
    """Of two logs with a common start, the original went on first, or never went on."""
    return [reply.time for reply in log.index.replies.values()], log.path.name
