"""These types describe an MCP server: how it is started, what it offers, and what that costs."""

import hashlib
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from ctxscope.model.basis import Basis
from ctxscope.model.segment import Segment


class ServerConfig(NamedTuple):
    """A server has a command or a URL. Only its name and its path are free of secrets."""

    name: str
    path: str
    """This file configures it."""
    command: tuple[str, ...] = ()
    environment: Mapping[str, str] = {}
    directory: str = ""
    url: str = ""
    headers: Mapping[str, str] = {}
    uses_sse: bool = False
    is_always_loaded: bool = False
    plugin_folder: str = ""

    @property
    def fingerprint(self) -> str:
        """This changes with what is run. It is too short to give away a secret."""
        runs = [*self.command, self.url, *sorted(self.environment), str(self.is_always_loaded)]
        return hashlib.sha256(ascii(runs).encode()).hexdigest()[:6]


class ServerOffer(NamedTuple):
    """A running server gave these. Each tool is as the protocol lists it."""

    instructions: str
    tools: Sequence[dict[str, Any]]


class ServerSegments(NamedTuple):
    at_start: Sequence[Segment]
    deferred: Sequence[Segment] = ()
    """The agent sends each of these once the model asks for it."""


class SizeSource(StrEnum):
    RUN = "run"
    LOG = "log"
    SNAPSHOT = "snapshot"


class ServerSize(NamedTuple):
    startup: int
    loaded: int | None
    """This is the size with every tool loaded. A log may not hold them all."""
    tools: int | None
    basis: Basis
    tokenizer: str
    source: SizeSource
    fingerprint: str = ""


class MeasuredServer(NamedTuple):
    agent: str
    config: ServerConfig
    size: ServerSize | None
    problem: str | None = None
    """This says why there is no size, or why it may be out of date."""
