"""This module reads requests as a log, with one turn for each."""

from collections.abc import Callable, Sequence

from ctxscope.agents.base import THREAD_MARK, Log, SessionInfo
from ctxscope.agents.request.index import RequestIndex, turns_of
from ctxscope.agents.request.sources import Records
from ctxscope.agents.request.steps import Steps
from ctxscope.model.enums import Fidelity, Missing
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import BlockType, Message, Step
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity
from ctxscope.model.usage import Usage
from ctxscope.wire.json_values import Json
from ctxscope.workspace.paths import ProjectPaths

_SESSIONS_NAMED = 5


class RequestLog(Log):
    def __init__(self, open_records: Callable[[], Records], session: str | None = None) -> None:
        """`session` is the start of an id. Without it, the log has the turns of every session."""
        self._open_records = open_records
        self._session = session
        self._read_tools: Sequence[str] = ()
        self.paths = ProjectPaths(None)
        self._read()

    def refresh(self) -> bool:
        changed = self._index.source.changed()
        if changed:
            self._read()
        return changed

    def name_read_tools(self, names: Sequence[str]) -> None:
        self._read_tools = names
        self._steps = Steps(names)

    def _read(self) -> None:
        self._index = RequestIndex(self._open_records())
        self._steps = Steps(self._read_tools)
        self._requests = self._index.requests
        self._sessions = list(dict.fromkeys(r.session for r in self._requests if r.session))
        if self._session is not None:
            self._sessions = [self._chosen(self._session)]
            self._requests = [r for r in self._requests if r.session in self._sessions]
        self.turns = list(turns_of(self._requests))

    def _chosen(self, wanted: str) -> str:
        found = [id_ for id_ in self._sessions if id_.startswith(wanted)]
        if wanted in found or len(found) == 1:
            return wanted if wanted in found else found[0]
        held = f"; it holds {self._listed()}" if self._sessions else ""
        name = self._index.source.name
        raise CtxscopeError(f"{name} has no one session and no subagent {wanted!r}{held}")

    def _listed(self) -> str:
        more = len(self._sessions[_SESSIONS_NAMED:])
        return ", ".join(self._sessions[-_SESSIONS_NAMED:]) + f" and {more:,} earlier" * bool(more)

    @property
    def warnings(self) -> Sequence[str]:
        name = self._index.source.name
        own = dict.fromkeys(warning for request in self._requests for warning in request.warnings)
        warnings = [*self._index.warnings, *(f"{name}: {warning}" for warning in own)]
        if self._sessions[1:]:
            warnings.append(
                f"{name} holds {len(self._sessions):,} sessions, and this covers them all. "
                f"For one, write {name}{THREAD_MARK}ID: {self._listed()}"
            )
        return warnings

    def info(self) -> SessionInfo:
        id_ = self._sessions[0] if len(self._sessions) == 1 else one_line(self._index.source.name)
        times = [turn.time for turn in self.turns if turn.time]
        return SessionInfo(id_, started=min(times, default=None), updated=max(times, default=None))

    def step(self, turn: int) -> Step:
        return self._steps.of(self.request(turn), self._requests[turn - 1].format)

    def request(self, turn: int) -> Json:
        return self._index.exchange(self._requests[turn - 1]).body

    def usage(self, turn: int) -> Sequence[Usage]:
        return self._requests[turn - 1].billed

    def missing(self, turn: int) -> Sequence[Missing]:
        return self._requests[turn - 1].missing

    def fidelity(self, turn: int) -> Fidelity:
        is_the_request = self._requests[turn - 1].trace is None and not self.missing(turn)
        return Fidelity.VERIFIED if is_the_request else super().fidelity(turn)

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        request = self._requests[turn - 1]
        return self._steps.labelled(self._index.exchange(request).response.items, request.format)

    def activity(self, turn: int) -> Activity:
        """With no reply to show, a turn goes by what it sends since the last one."""
        messages = self.step(turn).messages
        replies = (at for at, message in enumerate(messages, 1) if message.role == "assistant")
        new = [s for message in messages[max(replies, default=0) :] for s in message.segments]
        prompt = next((segment.text for segment in reversed(new) if segment.typed), None)
        if reply := [s for message in self.reply_and_results(turn) for s in message.segments]:
            said = " ".join(s.text for s in reply if s.block_type is BlockType.TEXT)
            return Activity(prompt, tuple(s.call for s in reply if s.call), one_line(said, 300))
        results = ", ".join(s.label for s in new if s.block_type is BlockType.RESULT)
        request = self._requests[turn - 1]
        what = f"{request.format.name} request" if request.trace is None else "request"
        return Activity(prompt, text=f"after {results}" if results else what)
