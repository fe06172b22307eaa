"""This module keeps a session's attribution, for as long as all that it came from is unchanged."""

import marshal
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from ctxscope.agents.base import LogAddress, LogStore
from ctxscope.analysis.cost.attribution import (
    CarriedPart,
    Miss,
    Request,
    SessionAttribution,
    Subject,
    Thread,
)
from ctxscope.assembly.options import Options
from ctxscope.cache import kv
from ctxscope.cache.stamps import program_stamp
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.usage import Rates
from ctxscope.tokens.tokenizers import select
from ctxscope.workspace.paths import ProjectPaths

_RATES = Request._fields.index("rates")
_MISS = Request._fields.index("miss")


class AttributionCache:
    """Call `load` before the log is read, so that a log that grows meanwhile is read again."""

    def __init__(self, store: LogStore, log: LogAddress, options: Options) -> None:
        self.size = 0
        """This many bytes were checked."""
        self._store = store
        self._log = log
        overrides = (options.model, options.tokenizer, options.prices, options.read_tools)
        self._key = f"attribution {log.path.absolute()} {log.thread} {overrides}"
        # A tokenizer's file can change under the same name.
        self._is_usable = options.tokenizer in (None, *select.NAMES)

    def load(self) -> SessionAttribution | None:
        digest = self._digest
        stored = kv.get(self._key) if digest else None
        if not digest or not stored or not stored.startswith(digest):
            return None
        root, fields = marshal.loads(zlib.decompress(stored[len(digest) :]))
        session = _unpacked(fields)
        return session if (root, session.ref) == (_root(session), self._log.ref) else None

    def save(self, session: SessionAttribution) -> None:
        if self._digest:
            packed = marshal.dumps((_root(session), _packed(session)))
            kv.put(self._key, self._digest + zlib.compress(packed, 1))

    @cached_property
    def _digest(self) -> bytes | None:
        """Return a hash of the program and of every byte that the attribution rests on."""
        found = xxh3_128(f"{program_stamp()} {Path.home()}".encode(errors="replace"))
        try:
            for chunk in self._store.content_of(self._log):
                found.update(chunk)
                self.size += len(chunk)
        except (OSError, ValueError, CtxscopeError):
            return None
        return found.digest() if self._is_usable else None


def _root(session: SessionAttribution) -> str:
    """Paths are relative to the project's root, which the disk decides."""
    return str(ProjectPaths(session.cwd).root)


def _packed(session: SessionAttribution) -> Any:
    """marshal is the fastest way to load these, and takes only plain tuples."""
    threads = [
        (
            *thread[:-3],
            list(map(tuple, thread.subjects)),
            [
                (
                    *r[:_RATES],
                    tuple(r.rates),
                    *r[_RATES + 1 : _MISS],
                    r.miss and tuple(r.miss),
                    *r[_MISS + 1 :],
                )
                for r in thread.requests
            ],
            list(map(tuple, thread.parts)),
        )
        for thread in session.threads
    ]
    return (*session[:-1], threads)


def _unpacked(fields: Any) -> SessionAttribution:
    threads = [
        Thread._make(
            (
                *figures,
                list(map(Subject._make, subjects)),
                list(map(_request, requests)),
                list(map(CarriedPart._make, parts)),
            )
        )
        for *figures, subjects, requests, parts in fields[-1]
    ]
    return SessionAttribution._make((*fields[:-1], threads))


def _request(fields: Any) -> Request:
    values = list(fields)
    values[_RATES] = Rates._make(values[_RATES])
    values[_MISS] = values[_MISS] and Miss._make(values[_MISS])
    return Request._make(values)
