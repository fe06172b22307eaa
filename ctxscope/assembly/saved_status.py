"""This module saves a log's status, and advances it by reading only the end of the log.

It trusts the log's size, its time and a hash of its tail. Whenever the new records do more than
add to the conversation, the status is worked out from the whole log again.
"""

import marshal
import os
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_128_digest

from ctxscope.agents import registry
from ctxscope.analysis import status
from ctxscope.analysis.cost.payback import CacheState, cache_state
from ctxscope.analysis.status import Status
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession
from ctxscope.cache import kv
from ctxscope.cache.stamps import program_stamp
from ctxscope.model.document import Part
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.usage import Rates

_HASHED_TAIL = 1 << 16
_LONGEST_ADVANCE = 8 << 20
_COUNTING_ERROR = 64
_SETUP_KINDS = (Kind.TOOLS, Kind.SYSTEM, Kind.INSTRUCTIONS)


class _FileMark(NamedTuple):
    size: int
    modified: int
    tail: bytes


class _Place(NamedTuple):
    """A saved status belongs to the turn that starts at `offset`."""

    agent: str
    offset: int
    request_id: str
    limits: tuple[object, ...]
    """These are the model and all that the settings say of its window and threshold."""


def status_of_ref(ref: str, options: Options) -> Status | None:
    """Return None if the session has made no request."""
    if not os.path.isfile(ref):
        return _from_the_whole_log(ref, options)[0]
    log = Path(ref)
    key = f"status {log.absolute()} {options.window} {program_stamp()}"
    try:
        # The mark is taken first, so that what is written meanwhile is read next time.
        mark = _mark(log, log.stat().st_size)
        advanced = _advance_saved(kv.get(key), log, mark, options)
    except (OSError, CtxscopeError):
        return _from_the_whole_log(ref, options)[0]
    found, place = advanced or _from_the_whole_log(ref, options)
    kv.put(key, _packed(mark, place, found) if found and place else b"")
    return found


def _from_the_whole_log(ref: str, options: Options) -> tuple[Status | None, _Place | None]:
    from ctxscope.assembly.open import open_ref

    session, turn, _ = open_ref(ref, options).as_it_stands()
    if not session.has_turns:
        return None, None
    document = session.document(turn)
    can_advance = document.reported and not document.is_pending and document.turn == document.turns
    return status.status_of(session, document), _place(session) if can_advance else None


def _mark(log: Path, size: int) -> _FileMark:
    with log.open("rb") as file:
        start = file.seek(max(size - _HASHED_TAIL, 0))
        tail = xxh3_128_digest(file.read(size - start))
        return _FileMark(size, os.fstat(file.fileno()).st_mtime_ns, tail)


def _place(session: LogSession) -> _Place | None:
    log = session.log
    if (offset := log.tail_start()) is None:
        return None
    last = log.turns[-1]
    window = log.window(last.turn, last.model)
    threshold = log.threshold(last.turn, last.model, window.tokens)
    limits = (last.model, window.tokens, window.source.value, threshold)
    return _Place(session.agent, offset, log.request_id(last.turn), limits)


def _advance_saved(
    saved: bytes | None, log: Path, now: _FileMark, options: Options
) -> tuple[Status, _Place] | None:
    if not saved:
        return None
    mark, place, before = _unpacked(saved)
    has_grown = mark.size < now.size <= mark.size + _LONGEST_ADVANCE
    if mark != now and not (has_grown and _mark(log, mark.size).tail == mark.tail):
        return None
    tail = registry.stores(place.agent)[place.agent].open_tail(log, place.offset)
    if not tail or not tail.turns or tail.request_id(1) != place.request_id:
        return None
    session = LogSession(str(log), place.agent, tail, options)
    reached = _place(session)
    if not reached or reached.limits != place.limits or tail.ends_on_compaction:
        return None
    after = _advance(before, session)
    return (after, reached) if after else None


def _advance(before: Status, tail: LogSession) -> Status | None:
    """The tail's first turn is the one that `before` describes."""
    last = tail.turns[-1]
    parts = _added_parts(tail) if tail.turns[0].reported == before.total else None
    if parts is None or not last.reported or last.reported > before.window:
        return None
    if any(part.kind in _SETUP_KINDS or status.holds_a_rule(part) for part in parts):
        return None
    # Only a request that writes to the cache shows how long the cache lasts.
    if before.cache and not any(turn.cache_write for turn in tail.turns):
        return None
    return before._replace(
        total=last.reported,
        size=last.reported,
        sizes=Counter(before.sizes) + status.actionable_sizes(parts),
        is_estimated=before.is_estimated or status.has_estimates(parts),
        cache=cache_state(tail, last),
    )


def _added_parts(tail: LogSession) -> list[Part] | None:
    """Return None if a turn did more than add to its parent."""
    turns = tail.turns
    if any(b.parent != a.turn or b.compacted or not b.reported for a, b in pairwise(turns)):
        return None
    parts: list[Part] = []
    deltas = tail.iter_deltas(range(1, len(turns) + 1)) if turns[1:] else iter(())
    unseen = next(((d.turn.reported or 0) - d.counted for d in islice(deltas, 1)), 0)
    for delta in deltas:
        was_unseen, unseen = unseen, (delta.turn.reported or 0) - delta.counted
        # All that came before the tail is unseen here, so a drop means that some of it has left.
        if delta.removed or unseen < was_unseen - _COUNTING_ERROR:
            return None
        parts += map(delta.part, delta.added)
    return parts


def _packed(mark: _FileMark, place: _Place, found: Status) -> bytes:
    """marshal takes only plain tuples and dictionaries."""
    cache = found.cache and (found.cache.size, tuple(found.cache.rates), *found.cache[2:])
    figures = found._asdict() | {"sizes": dict(found.sizes), "cache": cache}
    fields: Any = (tuple(mark), tuple(place), figures)
    return marshal.dumps(fields)


def _unpacked(saved: bytes) -> tuple[_FileMark, _Place, Status]:
    mark, place, figures = marshal.loads(saved)
    cache: Any = figures["cache"] and CacheState._make(figures["cache"])
    figures["cache"] = cache and cache._replace(rates=Rates._make(cache.rates))
    return _FileMark._make(mark), _Place._make(place), Status(**figures)
