"""Opens request bodies that a program holds in memory."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ctxscope.agents import registry
from ctxscope.agents.protocol import Log
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession
from ctxscope.assembly.sources import Opened
from ctxscope.model.errors import CtxscopeError

_REF = "request"


@runtime_checkable
class _ReadsBodies(Protocol):
    def open_bodies(self, name: str, bodies: Sequence[object]) -> Log: ...


def open_bodies(bodies: Sequence[object], options: Options) -> Opened:
    for agent, store in registry.stores(options.agent).items():
        if isinstance(store, _ReadsBodies):
            return Opened(LogSession(_REF, agent, store.open_bodies(_REF, bodies), options), None)
    raise CtxscopeError(f"{options.agent} reads no request bodies; leave the agent out")
