"""A request body, as the rest of ctxscope sees it: a log with no folder and no repo view."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ctxscope.agents.protocol import Agent, Log, StoredLog
from ctxscope.agents.request import shapes
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress
from ctxscope.wire.values import Json


class _Logs:
    def log_folder(self) -> None:
        return None

    def stored_logs(self) -> Iterator[StoredLog]:
        return iter(())

    def directory_of(self, log: Path) -> None:
        return None

    def recognises(self, record: Json) -> bool:
        return shapes.body_in(record) is not None

    def open(self, log: Path, thread: str | None, progress: Progress) -> Log:
        from ctxscope.agents.request.bodies import FileBodies
        from ctxscope.agents.request.log import RequestLog

        if thread is not None:
            raise CtxscopeError(f"{log} holds requests, and no subagent {thread!r}")
        return RequestLog(lambda: FileBodies(log, progress))

    def open_bodies(self, name: str, bodies: Sequence[object]) -> Log:
        from ctxscope.agents.request.bodies import GivenBodies
        from ctxscope.agents.request.log import RequestLog

        return RequestLog(lambda: GivenBodies(name, bodies))


REQUEST = Agent("request", _Logs(), None)
