"""This module presents request bodies as a log that has no folder and no repo view."""

from collections.abc import Sequence
from pathlib import Path

from ctxscope.agents.base import Agent, Log, LogStore
from ctxscope.agents.request import validation
from ctxscope.model.profile import AgentProfile
from ctxscope.model.session import Progress
from ctxscope.wire.json_values import Json


class _Logs(LogStore):
    def recognises(self, record: Json) -> bool:
        return validation.body_in(record) is not None

    def lookalike(self, record: Json) -> str | None:
        return validation.lookalike(record)

    def open(self, log: Path, progress: Progress) -> Log:
        from ctxscope.agents.request.bodies import FileBodies
        from ctxscope.agents.request.log import RequestLog

        return RequestLog(lambda: FileBodies(log, progress))

    def open_bodies(self, name: str, bodies: Sequence[object]) -> Log:
        from ctxscope.agents.request.bodies import InMemoryBodies
        from ctxscope.agents.request.log import RequestLog

        return RequestLog(lambda: InMemoryBodies(name, bodies))


REQUEST = Agent("request", _Logs(), None, AgentProfile(has_known_tools=False))
