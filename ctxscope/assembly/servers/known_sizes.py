"""This module finds the sizes of MCP servers without running them: in a snapshot, or in a log."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ctxscope.agents.mcp_config import in_a_tool_name
from ctxscope.agents.planning import Plan
from ctxscope.assembly import discovery
from ctxscope.assembly.options import Options
from ctxscope.assembly.servers.snapshot import Snapshot, read_snapshot
from ctxscope.assembly.session import LogSession
from ctxscope.model.enums import ExtensionType
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import BlockType, Segment
from ctxscope.model.servers import MeasuredServer, ServerConfig, ServerSize, SizeSource
from ctxscope.tokens.tokenizers import select
from ctxscope.workspace.git import MissingFilesError
from ctxscope.workspace.paths import is_inside
from ctxscope.workspace.tree import Tree

NOT_MEASURED = "is not measured"
_LOGS_TRIED = 12
_TURNS_READ = 20
"""A slow server joins a few turns late."""


class ServerSizes:
    def __init__(
        self, agent: str, model: str, directory: Path, options: Options, *, reads_logs: bool
    ) -> None:
        self._agent = agent
        self._model = model
        self._directory = directory
        self._options = options
        self._reads_logs = reads_logs

    def measure(self, tree: Tree, plan: Plan) -> list[MeasuredServer]:
        servers = sorted(plan.servers(), key=lambda server: server.name)
        saved = self._snapshot(tree) if servers else {}
        found = [self._saved(server, saved.get((self._agent, server.name))) for server in servers]
        wanted = [server.config for server in found if not server.size]
        logged = dict(self._logged(wanted)) if wanted and self._reads_logs else {}
        return [
            server._replace(size=size, problem=None)
            if (size := logged.get(server.config.name))
            else server
            for server in found
        ]

    def _snapshot(self, tree: Tree) -> Snapshot:
        """An earlier revision may have none. The commands name a damaged one themselves."""
        try:
            name = self._options.mcp_snapshot
            return read_snapshot(tree, name) if name else {}
        except MissingFilesError:
            raise
        except CtxscopeError:
            return {}

    def _saved(self, server: ServerConfig, size: ServerSize | None) -> MeasuredServer:
        """A stale size still counts, since leaving it out could let a budget pass."""
        problem = None
        stale = f"is stale in {self._options.mcp_snapshot}"
        if not size:
            problem = NOT_MEASURED
        elif size.fingerprint != server.fingerprint:
            problem = f"{stale}: its command has changed since"
        elif size.tokenizer != select.choose(self._model, self._options.tokenizer).name:
            problem = f"{stale}: it was counted with another tokenizer"
        return MeasuredServer(self._agent, server, size, problem)

    def _logged(self, servers: Sequence[ServerConfig]) -> Iterator[tuple[str, ServerSize]]:
        """Another project's server of the same name may be another server."""
        wanted = {_key(server.name): server for server in servers}
        own = discovery.project_logs(self._directory, self._agent)[:_LOGS_TRIED]
        others = (f for f in discovery.all_logs(self._agent) if not f.log.is_subagent)
        options = replace(self._options, model=self._model)
        for found in (*own, *islice(others, _LOGS_TRIED)):
            names = [n for n, s in wanted.items() if found in own or not is_inside(s.path)]
            if not names:
                return
            with suppress(CtxscopeError):
                log = found.open(options.progress)
                sizes = _sizes_in(LogSession(found.ref, self._agent, log, options))
                for name in sizes.keys() & names:
                    server = wanted.pop(name)
                    yield server.name, sizes[name]._replace(fingerprint=server.fingerprint)


def _sizes_in(session: LogSession) -> dict[str, ServerSize]:
    """Take what the first request with each server held, and any definitions loaded later."""
    first: dict[str, dict[str, int]] = {}
    later: dict[str, dict[str, int]] = {}
    schemas: dict[str, set[str]] = {}
    listed: dict[str, int] = {}
    for delta in session.iter_deltas(range(1, min(len(session.turns), _TURNS_READ) + 1)):
        known = set(first)
        for segment in delta.added:
            if not (server := _server_of(segment)):
                continue
            if server not in known:
                first.setdefault(server, {})[segment.id] = delta.tokens(segment)
                listed[server] = listed.get(server, 0) + segment.listed_tools
            later.setdefault(server, {})[segment.id] = delta.tokens(segment)
            if segment.block_type is BlockType.SCHEMA:
                schemas.setdefault(server, set()).add(segment.id)
    sizes = {}
    for server, parts in first.items():
        held = len(schemas.get(server, ()))
        tools = max(listed[server], held)
        loaded = sum(later[server].values()) if held == tools > 0 else None
        tokenizer = session.tokenizer(1)
        sizes[server] = ServerSize(
            sum(parts.values()),
            loaded,
            tools or None,
            tokenizer.basis,
            tokenizer.name,
            SizeSource.LOG,
        )
    return sizes


def _server_of(segment: Segment) -> str | None:
    if segment.lists and segment.lists.type is ExtensionType.SERVER:
        return _key(segment.lists.name)
    is_a_schema = segment.block_type is BlockType.SCHEMA
    return _key(segment.call.server or "") if segment.call and is_a_schema else None


def _key(name: str) -> str:
    """Agents differ in whether a tool's name keeps its server's dashes."""
    return in_a_tool_name(name).replace("-", "_")
