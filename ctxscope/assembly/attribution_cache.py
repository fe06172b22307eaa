"""This module stores a session's attribution in the cache, as plain tuples."""

from typing import Any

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
from ctxscope.assembly.result_cache import ResultCache
from ctxscope.model.usage import Rates
from ctxscope.workspace.paths import ProjectPaths

_RATES = Request._fields.index("rates")
_MISS = Request._fields.index("miss")


class AttributionCache:
    def __init__(self, store: LogStore, log: LogAddress, options: Options) -> None:
        self._log = log
        self._results = ResultCache("attribution", store, log, options)

    @property
    def size(self) -> int:
        return self._results.size

    def load(self) -> SessionAttribution | None:
        if not (stored := self._results.load()):
            return None
        root, fields = stored
        session = _unpacked(fields)
        return session if (root, session.ref) == (_root(session), self._log.ref) else None

    def save(self, session: SessionAttribution) -> None:
        self._results.save((_root(session), _packed(session)))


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
