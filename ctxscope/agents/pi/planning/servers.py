"""This module lists the MCP servers that a session starts, and what the client sends for each."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ctxscope.agents.mcp_config import read_servers, server_text
from ctxscope.agents.pi import facts
from ctxscope.agents.pi.log.tools import declared
from ctxscope.agents.pi.models import Model
from ctxscope.agents.pi.settings import Settings
from ctxscope.model.segment import Segment
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.workspace.tree import Tree

_NOT_IN_A_NAME = re.compile(r"\W", re.ASCII)


class Servers:
    def __init__(self, tree: Tree, settings: Settings) -> None:
        self._entries: dict[str, Json] = {}
        self.configured: list[ServerConfig] = []
        paths = {}
        for file in (folder / "mcp.json" for folder in reversed(settings.folders)):
            for name, value in as_object(settings.read(file).get("mcpServers")).items():
                # An entry that names nothing to run only adjusts the user's of the same name.
                if as_object(value).keys() & {"command", "url", "type"}:
                    self._entries[name], paths[name] = value, tree.name(file)
                elif name in self._entries:
                    self._entries[name] = self._entries[name] | as_object(value)
        for name, entry in self._entries.items():
            for server in read_servers({name: entry}, paths[name]):
                if not server.uses_sse:
                    is_direct = entry.get("exposure") == "direct"
                    self.configured.append(server._replace(is_always_loaded=is_direct))

    @property
    def exposures(self) -> set[str]:
        """Say in which ways the model reaches any server's tools."""
        return {way for server in self.configured for way in self._exposures(server)}

    def segments(self, server: ServerConfig, offer: ServerOffer, model: Model) -> ServerSegments:
        """Only `direct` tools are declared at the start. One line stands for all the others."""
        entry = self._entries.get(server.name, {})
        namespace = _NOT_IN_A_NAME.sub("_", f"mcp__{server.name}")
        at_start: list[Segment] = []
        deferred: list[Segment] = []
        for tool in offer.tools:
            name = as_text(tool.get("name"))
            logged = {
                "name": _NOT_IN_A_NAME.sub("_", f"{namespace}__{name}"),
                "description": as_text(tool.get("description")),
                "parameters": tool.get("inputSchema"),
            }
            if (exposure := _exposure(entry, name)) != "hidden":
                schemas = anthropic.head({"tools": [declared(logged, model)]}).segments
                (at_start if exposure == "direct" else deferred).extend(schemas)
        if set(self._exposures(server)) - {"direct", "hidden"}:
            summary = (as_text(entry.get("description")) or offer.instructions).partition("\n")[0]
            line = f"- {namespace}: {summary[: facts.LONGEST_SERVER_SUMMARY]}\n"
            at_start.append(server_text(server, line))
        return ServerSegments(at_start, deferred)

    def _exposures(self, server: ServerConfig) -> Iterator[str]:
        entry = self._entries.get(server.name, {})
        ways = (entry.get("exposure"), *as_object(entry.get("toolExposure")).values())
        return (as_text(way).removesuffix("-deferred") or "codemode" for way in ways)


def _exposure(entry: Json, tool: str) -> str:
    own = as_object(entry.get("toolExposure"))
    matching = (way for pattern, way in own.items() if fnmatchcase(tool, pattern))
    return as_text(own.get(tool) or next(matching, entry.get("exposure")))
