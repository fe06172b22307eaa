"""This module lists the sessions of a project, or of every project."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from ctxscope.agents.folder_memo import unchanging_folders
from ctxscope.assembly import discovery
from ctxscope.assembly.billing import unpriced_warnings
from ctxscope.assembly.open import open_discovered
from ctxscope.assembly.options import Options
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import SessionSummary, no_progress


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
    summaries: list[SessionSummary] = []
    for done, found in enumerate(sorted(logs, key=lambda entry: -entry.written)):
        options.progress("Reading sessions", done, len(logs))
        try:
            session = open_discovered(found, replace(options, progress=no_progress))
            warnings += session.warnings
            if session.has_turns:
                summaries.append(session.summary())
                warnings += session.bill.warnings
        except CtxscopeError as error:
            warnings.append(str(error))
    summaries.sort(key=lambda each: each.updated.timestamp() if each.updated else 0, reverse=True)
    unpriced = sum((Counter(summary.bill.unpriced) for summary in summaries), Counter[str]())
    return summaries, [*warnings, *unpriced_warnings(unpriced)]
