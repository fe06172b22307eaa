"""This module attributes the bill of one session or of many, on all cores and through the cache."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctxscope.agents import registry
from ctxscope.agents.base import LogAddress
from ctxscope.agents.folder_memo import keep_folders_unchanged, unchanging_folders
from ctxscope.analysis.cost.attribute import attribute
from ctxscope.analysis.cost.attribution import SessionAttribution, Thread, ThreadRole
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.groupings import CostRow
from ctxscope.analysis.cost.period import ALL_TIME, Period
from ctxscope.analysis.cost.spending import spending
from ctxscope.assembly import discovery
from ctxscope.assembly.attribution_cache import AttributionCache
from ctxscope.assembly.billing import DEEPEST_SUBAGENT, unpriced_warnings
from ctxscope.assembly.discovery import DiscoveredLog
from ctxscope.assembly.open import LAST_TURN, OpenedSession, open_ref
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession
from ctxscope.cache import kv
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import no_progress
from ctxscope.model.text import one_line
from ctxscope.tokens.tokenizers.base import counts_in_memory

_CLOCK_ERROR = 24 * 3600
"""A log's time on disk is trusted to within this many seconds, and only to skip an old log."""
_WORTH_A_PROCESS = 4 << 20
_MOST_PROCESSES = 8

_Job = tuple[str, LogAddress]
"""This is an agent, and one of its logs."""


def bill_of_session(
    opened: OpenedSession, options: Options, *, is_watched: bool = False
) -> tuple[ItemisedBill, list[str]]:
    """A reference that names a turn is billed up to that turn.

    A session that a screen watches is behind its log, so its bill is not stored.
    """
    session = opened.session
    store = registry.stores(session.agent)[session.agent]
    address = LogAddress.of(session.ref)
    is_whole = opened.turn == LAST_TURN and os.path.isfile(address.path)
    cache = AttributionCache(store, address, options) if is_whole else None
    with unchanging_folders():
        found = cache.load() if cache else None
        if not found:
            if cache and not is_watched:
                session.refresh()  # The log may have grown between its reading and its hash.
            last = min(session.number(opened.turn), len(session.log.turns))
            found = _attribute(session, options, last)
            if cache and not is_watched:
                cache.save(found)
    return _bill([found], ALL_TIME, [])


@unchanging_folders()
def bill_of_period(
    directory: Path | None, period: Period, options: Options
) -> tuple[ItemisedBill, list[str]]:
    """Bill the sessions of one project, or of all. A log that cannot be read is a warning."""
    warnings: list[str] = []
    logs = discovery.all_logs(options.agent, warnings)
    logs = [found for found in logs if found.written >= period.since - _CLOCK_ERROR]
    project = discovery.Project(directory) if directory else None

    def wanted(found: DiscoveredLog) -> bool:
        return not project or project.rank(found.directory) is not None

    own = [found for found in logs if not found.log.is_subagent and wanted(found)]
    sessions = _attribute_all(own, options, warnings)
    # A subagent whose session has no log was billed all the same.
    known = {Path(thread.ref).name for each in sessions for thread in each.threads}
    subagents = (found for found in logs if found.log.is_subagent)
    orphans = [found for found in subagents if Path(found.ref).name not in known and wanted(found)]
    sessions += _attribute_all(orphans, options, warnings)
    sessions.sort(key=lambda each: (_started(each), each.id, each.ref))
    return _bill(sessions, period, warnings)


def describe(row: CostRow, options: Options) -> str:
    """Read a prompt's text, or a session's title, from its log. The cache holds neither."""
    try:
        quiet = replace(options, progress=no_progress)
        session = open_ref(row.session.ref, quiet).session if row.session else None
        if session and row.first_request:
            return session.activity(row.first_request.turn).prompt or ""
        return session.title if session else ""
    except CtxscopeError:
        return ""


def _started(session: SessionAttribution) -> float:
    return next((request.time or 0 for request in session.threads[0].requests), 0)


def _bill(
    sessions: Sequence[SessionAttribution], period: Period, warnings: list[str]
) -> tuple[ItemisedBill, list[str]]:
    profiles = {agent.name: agent.profile for agent in registry.AGENTS}
    bill = ItemisedBill(spending([(each, profiles[each.agent]) for each in sessions], period))
    covered = {each.session.ref for each in bill.threads}
    for session in sessions:
        if session.ref in covered or not session.threads[0].requests:
            warnings += session.warnings
    warnings += unpriced_warnings({model: amount.count for model, amount in bill.unpriced.items()})
    if turns := sum(each.thread.overcounted for each in bill.threads):
        warnings.append(
            f"on {turns:,} of the turns the parts count to more than was reported, so their costs "
            "were scaled down: some logged text was not sent, or the model has another tokenizer"
        )
    requests = (r for each in sessions for thread in each.threads for r in thread.requests)
    if period != ALL_TIME and (undated := sum(r.is_billed and not r.time for r in requests)):
        warnings.append(f"the period leaves out requests that have no time: {undated:,}")
    return bill, list(dict.fromkeys(warnings))


def _attribute_all(
    logs: Sequence[DiscoveredLog], options: Options, warnings: list[str]
) -> list[SessionAttribution]:
    sessions = []
    cold: dict[_Job, AttributionCache] = {}
    for done, found in enumerate(logs):
        options.progress("Checking sessions", done, len(logs))
        cache = AttributionCache(found.store, found.log.address, options)
        if stored := cache.load():
            sessions.append(stored)
        else:
            cold[found.agent, found.log.address] = cache
    size = sum(cache.size for cache in cold.values())
    done = 0

    def progress(*_: object) -> None:
        options.progress(f"Counting {len(cold):,} sessions", done, size)

    sizes = {job: cache.size for job, cache in cold.items()}
    for job, result in _run_by_agent(sizes, replace(options, progress=progress)):
        done += cold[job].size
        if isinstance(result, str):
            warnings.append(f"left out a log: {result}")
        else:
            cold[job].save(result)
            sessions.append(result)
        progress()
    return sessions


def _run_by_agent(
    sizes: Mapping[_Job, int], options: Options
) -> Iterator[tuple[_Job, SessionAttribution | str]]:
    """Each agent gets processes of its own, so that none holds every vocabulary."""
    for agent in sorted({agent for agent, _ in sizes}):
        jobs = sorted((job for job in sizes if job[0] == agent), key=lambda job: -sizes[job])
        yield from zip(jobs, _run(jobs, sum(map(sizes.__getitem__, jobs)), options), strict=True)


def _run(jobs: Sequence[_Job], size: int, options: Options) -> Iterator[SessionAttribution | str]:
    """Each process loads a vocabulary of its own, which a small job does not repay."""
    count = min(_cores(), _MOST_PROCESSES, len(jobs), size // _WORTH_A_PROCESS)
    # A screen's thread must not fork, and its work has to give way to keys.
    if count < 2 or threading.current_thread() is not threading.main_thread():
        try:
            yield from (_attribute_log(job, options) for job in jobs)
        finally:
            gc.unfreeze()
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    kv.close()  # An SQLite connection must not cross into another process.
    pool = ProcessPoolExecutor(count, initializer=_start_worker)
    try:
        quiet = replace(options, progress=no_progress)
        yield from pool.map(partial(_attribute_in_a_worker, options=quiet), jobs)
    except BrokenExecutor:
        raise CtxscopeError("a process that counted sessions was killed; try again") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _start_worker() -> None:
    """Ctrl-C reaches every process, and only the first should answer it."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))
    keep_folders_unchanged()


def _attribute_in_a_worker(job: _Job, options: Options) -> SessionAttribution | str:
    try:
        return _attribute_log(job, options)
    finally:
        kv.close()  # A worker ends without running its exit handlers.


def _attribute_log(job: _Job, options: Options) -> SessionAttribution | str:
    """Return why a log cannot be read, if it cannot."""
    agent, address = job
    try:
        log = registry.stores(agent)[agent].open_at(address, no_progress)
        session = LogSession(address.ref, agent, log, options)
        with counts_in_memory():
            return _attribute(session, options, len(log.turns))
    except CtxscopeError as error:
        return str(error)
    finally:
        gc.collect()  # A log's index has cycles, and the next log needs the room.
        gc.freeze()  # What is left, such as a vocabulary, need not be walked again.


def _attribute(session: LogSession, options: Options, last: int) -> SessionAttribution:
    warnings: list[str] = []
    threads = list(_threads(session, options, last, warnings))
    if last < len(session.log.turns) and (end := session.turns[last].time):
        threads[1:] = (
            t for t in threads[1:] if t.requests and (t.requests[0].time or 0) < end.timestamp()
        )
    info = session.log.info()
    return SessionAttribution(
        session.ref, session.agent, info.id, one_line(info.cwd or "", 4096), warnings, threads
    )


def _threads(
    session: LogSession,
    options: Options,
    last: int,
    warnings: list[str],
    role: ThreadRole = ThreadRole.MAIN,
    type_: str = "",
    ancestors: tuple[str, ...] = (),
) -> Iterator[Thread]:
    attributor = attribute(session, range(1, last + 1))
    yield attributor.thread(role, type_)
    warnings += session.warnings
    children = [(child, ThreadRole.SUBAGENT) for child in session.log.subagents()]
    children += ((child, ThreadRole.SUMMARY) for child in session.log.summary_requests())
    for child, child_role in children if len(ancestors) < DEEPEST_SUBAGENT else ():
        if child.ref in ancestors:
            continue
        called = child.type or attributor.tasks.get(child.task, "")
        try:
            opened = LogSession(child.ref, session.agent, child.open(), options)
            yield from _threads(
                opened,
                options,
                len(opened.turns),
                warnings,
                child_role,
                called,
                (*ancestors, child.ref),
            )
        except CtxscopeError as error:
            warnings.append(f"the cost leaves out a subagent: {error}")
