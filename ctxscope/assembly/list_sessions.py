"""This module lists the sessions of a project, or of every project, through the cache."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ctxscope.agents import text_places
from ctxscope.agents.folder_memo import unchanging_folders
from ctxscope.assembly import discovery
from ctxscope.assembly.billing import unpriced_warnings
from ctxscope.assembly.discovery import DiscoveredLog
from ctxscope.assembly.open import open_discovered
from ctxscope.assembly.options import Options
from ctxscope.assembly.result_cache import ResultCache
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import SessionSummary, no_progress

_TIMES = ("started", "updated")


@unchanging_folders()
def list_sessions(
    directory: Path | None, options: Options
) -> tuple[list[SessionSummary], list[str]]:
    """Return the sessions that made a request, the latest first, and warnings."""
    warnings: list[str] = []
    if directory:
        logs = discovery.project_logs(directory, options.agent, warnings)
    else:
        logs = [
            log for log in discovery.all_logs(options.agent, warnings) if not log.log.is_subagent
        ]
    quiet = replace(options, progress=no_progress)
    summaries: list[SessionSummary] = []
    for done, found in enumerate(sorted(logs, key=lambda entry: -entry.written)):
        options.progress("Reading sessions", done, len(logs))
        try:
            summary = _summary(found, quiet)
        except CtxscopeError as error:
            warnings.append(str(error))
            continue
        warnings += summary.warnings
        if summary.turns:
            summaries.append(summary)
    summaries.sort(key=lambda each: each.updated.timestamp() if each.updated else 0, reverse=True)
    unpriced: Counter[str] = Counter()
    for summary in summaries:
        unpriced.update(summary.unpriced)
    return summaries, [*warnings, *unpriced_warnings(unpriced)]


def _summary(found: DiscoveredLog, options: Options) -> SessionSummary:
    if found.log.thread:  # A database gives a summary as fast as it gives the content to check.
        return open_discovered(found, options).summary()
    cache = ResultCache("summary", found.store, found.log.address, options)
    if stored := cache.load():
        return _unpacked(stored, found, options)
    session = open_discovered(found, options)
    summary = session.summary()
    if not session.log.notices:  # A notice can name a path, and the disk decides how.
        cache.save(_packed(summary, found.log.path))
    return summary


def _packed(summary: SessionSummary, log: Path) -> dict[str, Any]:
    """The title is conversation text, so its place in the log stands for it."""
    fields = summary._asdict()
    fields["title"] = (text_places.find_line(log, summary.title), len(summary.title))
    return fields | {name: fields[name] and fields[name].isoformat() for name in _TIMES}


def _unpacked(fields: dict[str, Any], found: DiscoveredLog, options: Options) -> SessionSummary:
    place, length = fields["title"]
    title = text_places.read_line(found.log.path, place, length) if place else None
    fields["title"] = title or (open_discovered(found, options).title if fields["turns"] else "")
    fields |= {name: fields[name] and datetime.fromisoformat(fields[name]) for name in _TIMES}
    return SessionSummary(**fields)
