"""This module notices the session that an agent begins in a project, as it does after `/clear`."""

import time
from pathlib import Path

from ctxscope.assembly import discovery
from ctxscope.assembly.open import OpenedSession, open_discovered
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession
from ctxscope.model.errors import CtxscopeError

_SECONDS_BETWEEN_LOOKS = 2


class NewSessions:
    """Only the worker may use this."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._known: dict[str, set[str]] = {}
        self._next_look = 0.0

    def note_existing_logs(self, session: LogSession) -> None:
        self._known[session.agent] = {found.ref for found in discovery.all_logs(session.agent)}

    def successor_of(self, session: LogSession) -> OpenedSession | None:
        """Return a new session of the same agent and project, once it has made a request."""
        known, directory = self._known.get(session.agent), session.log.info().cwd
        if not known or not directory or time.monotonic() < self._next_look:
            return None
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        logs = discovery.all_logs(session.agent)
        own = next((found for found in logs if found.log.id == session.id), None)
        # A session that is still written to is running beside the new one.
        newer = [f for f in logs if own and f.written >= own.written and f.ref not in known]
        project = discovery.Project(Path(directory)) if newer else None
        for found in newer:
            is_near = found.directory == directory or (
                project and project.rank(found.directory) == 0
            )
            if is_near and not found.log.is_subagent and (opened := self._opened(found)):
                return opened
        return None

    def _opened(self, found: discovery.DiscoveredLog) -> OpenedSession | None:
        try:
            session = open_discovered(found, self._options)
        except CtxscopeError:
            return None
        notice = "The agent began a new session, which this now follows. Press o for the others."
        return (
            OpenedSession(session, notices=(notice,)).as_it_stands() if session.has_turns else None
        )
