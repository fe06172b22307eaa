"""The worker is the one thread on which a session is used, so that keys never wait for it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from ctxscope.model.errors import CtxscopeError

T = TypeVar("T")

_QUIET_SECONDS = 0.1


class Urgency(IntEnum):
    """A job gives way to a more urgent one when it next reports progress, and starts again."""

    SPARE = 0
    """The job also waits for a pause between keys."""
    SOON = 1
    NOW = 2


class JobStatus(NamedTuple):
    """This says what the worker is doing. `total` is 0 where the amount of work is not known."""

    task: str
    done: int
    total: int
    since: float


@dataclass(slots=True)
class _Job:
    key: str
    task: str
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[CtxscopeError], None]
    urgency: Urgency
    abandoned: bool = False


class _Abandoned(BaseException):
    """This unwinds a job that nobody waits for, past any handler of ordinary errors."""


class Worker:
    """This runs jobs one at a time. `deliver` hands each result to the interface's thread."""

    def __init__(self, deliver: Callable[[Callable[[], None]], object]) -> None:
        self.status: JobStatus | None = None
        self._deliver = deliver
        self._queue: dict[str, _Job] = {}
        self._running: _Job | None = None
        self._stopped = False
        self._changed = threading.Condition()

    @property
    def idle(self) -> bool:
        with self._changed:
            return not self._queue and self._running is None

    @property
    def is_needed(self) -> bool:
        """Say whether there is more to do than work for spare time."""
        with self._changed:
            is_urgent = self._running is not None and self._running.urgency > Urgency.SPARE
            return is_urgent or self._outranked(Urgency.SPARE)

    def start(self) -> None:
        # A daemon, so that quitting doesn't wait for a long count.
        threading.Thread(target=self._serve, name="session", daemon=True).start()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def submit(
        self,
        key: str,
        task: str,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[CtxscopeError], None],
        urgency: Urgency = Urgency.NOW,
    ) -> None:
        """Queue `work` in place of any waiting job with this key. An empty `task` is not shown."""
        with self._changed:
            self._queue[key] = _Job(key, task, work, done, failed, urgency)
            self._changed.notify()

    def abandon(self, key: str) -> None:
        """Drop a job. One that is running stops when it next reports progress."""
        with self._changed:
            self._queue.pop(key, None)
            if self._running and self._running.key == key:
                self._running.abandoned = True

    def report(self, task: str, done: int, total: int) -> None:
        """Listen to the progress of whatever runs on this thread."""
        with self._changed:
            if (job := self._running) and job.abandoned:
                raise _Abandoned
            if job and self._outranked(job.urgency):
                self._queue.setdefault(job.key, job)
                raise _Abandoned
        if status := self.status:
            self.status = JobStatus(task, done, total, status.since)

    def _outranked(self, urgency: Urgency) -> bool:
        return any(job.urgency > urgency for job in self._queue.values())

    def _serve(self) -> None:
        while job := self._next():
            self.status = JobStatus(job.task, 0, 0, time.monotonic()) if job.task else None
            outcome = _attempt(job)
            self.status = None
            self._deliver(partial(self._finish, job, outcome))

    def _next(self) -> _Job | None:
        with self._changed:
            while not self._stopped:
                # Waiting for the last outcome to land keeps this thread from outrunning the screen.
                if self._running or not self._queue:
                    self._changed.wait()
                    continue
                is_due = self._outranked(Urgency.SPARE) or not self._changed.wait(_QUIET_SECONDS)
                if is_due and self._queue:
                    job = max(self._queue.values(), key=attrgetter("urgency"))
                    self._running = self._queue.pop(job.key)
                    return job
            return None

    def _finish(self, job: _Job, outcome: Callable[[], None] | None) -> None:
        if outcome and not job.abandoned and not self._stopped:
            outcome()
        with self._changed:
            self._running = None
            self._changed.notify()


def _attempt(job: _Job) -> Callable[[], None] | None:
    try:
        return partial(job.done, job.work())
    except _Abandoned:
        return None
    except CtxscopeError as error:
        return partial(job.failed, error)
    except Exception as fault:
        return partial(_raise, fault)


def _raise(fault: Exception) -> None:
    raise fault
