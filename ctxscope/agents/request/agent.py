"""This module presents request bodies as a log that has no folder and no repo view."""

from collections.abc import Sequence
from pathlib import Path

from ctxscope.agents.base import Agent, Log, LogStore
from ctxscope.agents.jsonl import whole_value
from ctxscope.agents.request import validation
from ctxscope.model.profile import AgentProfile
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import Json, as_objects

_BLANKS = b"\xef\xbb\xbf \t\r\n"


class _Logs(LogStore):
    def recognises(self, record: Json) -> bool:
        has_many = validation.holds_spans(record) or validation.is_har(record)
        return has_many or validation.body_in(record) is not None

    def recognises_file(self, start: bytes, log: Path) -> bool:
        listed = as_objects(whole_value(log)) if start.lstrip(_BLANKS).startswith(b"[") else []
        return any(self.recognises(item) and not self.lookalike(item) for item in listed)

    def lookalike(self, record: Json) -> str | None:
        return validation.lookalike(record)

    def open(self, log: Path, progress: Progress) -> Log:
        return self.open_thread(log, None, progress)

    def open_thread(self, log: Path, thread: str | None, progress: Progress) -> Log:
        from ctxscope.agents.request.log import RequestLog
        from ctxscope.agents.request.sources import FileRecords

        return RequestLog(lambda: FileRecords(log, progress), thread)

    def open_bodies(self, name: str, bodies: Sequence[object]) -> Log:
        from ctxscope.agents.request.log import RequestLog
        from ctxscope.agents.request.sources import RecordsInMemory

        return RequestLog(lambda: RecordsInMemory(name, bodies))


REQUEST = Agent("request", _Logs(), None, AgentProfile(has_known_tools=False))
