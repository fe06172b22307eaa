"""This module lists the MCP servers that a session starts, and what the client sends for each."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ctxscope.agents.claude_code.planning.context import PlanContext
from ctxscope.agents.claude_code.planning.plugins import Plugin
from ctxscope.agents.claude_code.settings import read_object
from ctxscope.agents.mcp_config import in_a_tool_name, read_servers, server_text
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json, as_object, as_text, as_texts

_LONGEST_TEXT = 4096
_DEFERRAL_OFF = ("0", "false", "no", "off")


def configured(context: PlanContext, plugins: Sequence[Plugin]) -> list[ServerConfig]:
    """Of servers with one name, the user's for this project wins, then the project's."""

    def listed(file: Path, holder: Json) -> Iterator[ServerConfig]:
        return read_servers(holder.get("mcpServers"), context.name(file))

    lists = context.settings.values("disabledMcpjsonServers")
    disabled = {name for names in lists for name in as_texts(names)}
    files = (folder / ".mcp.json" for folder in context.folders)
    shared = (server for file in files for server in listed(file, read_object(file, context.tree)))
    found = [
        *listed(context.state_file, context.state),
        *(server for server in shared if server.name not in disabled),
        *listed(context.state_file, context.project_state),
        *(server for plugin in plugins for server in _of_a_plugin(context, plugin)),
    ]
    return list({server.name: server for server in found}.values())


def _of_a_plugin(context: PlanContext, plugin: Plugin) -> Iterator[ServerConfig]:
    inline = plugin.manifest.get("mcpServers")
    file = plugin.folder / (as_text(inline) or ".mcp.json")
    saved = read_object(file, context.tree)
    table = as_object(saved.get("mcpServers", saved)) | as_object(inline)
    for server in read_servers(table, context.name(file), f"plugin:{plugin.name}:"):
        yield server._replace(plugin_folder=str(plugin.folder))


def segments(context: PlanContext, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
    """The client sends only the names of the tools, unless tool search is off."""
    is_off = context.settings.variable("ENABLE_TOOL_SEARCH").lower() in _DEFERRAL_OFF
    defers = not is_off and not server.is_always_loaded
    tools = [
        {
            "name": in_a_tool_name(f"mcp__{server.name}__{as_text(tool.get('name'))}"),
            "description": as_text(tool.get("description")),
            "input_schema": as_object(tool.get("inputSchema")),
        }
        for tool in offer.tools
    ]
    instructions = _cut(offer.instructions).replace("<", "&lt;")
    at_start = [server_text(server, f"## {server.name}\n{instructions}")] if instructions else []
    if defers:
        names = server_text(server, "\n".join(sorted(as_text(tool["name"]) for tool in tools)))
        return ServerSegments([names, *at_start], anthropic.head({"tools": tools}).segments)
    whole = [tool | {"description": _cut(as_text(tool["description"]))} for tool in tools]
    return ServerSegments([*anthropic.head({"tools": whole}).segments, *at_start])


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}… [truncated]"
