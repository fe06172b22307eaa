"""This module lists the MCP servers that a session starts, and what the client sends for each."""

from ctxscope.agents.gemini_cli.planning.context import PlanContext
from ctxscope.agents.mcp_config import in_a_tool_name, read_servers, server_text
from ctxscope.agents.planning import size_only_segment
from ctxscope.model.enums import Kind
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.wire import gemini
from ctxscope.wire.json_values import as_object, as_text

# The client wraps the instructions, and adds a parameter of its own to every tool.
_WRAPPER_TOKENS = 28
_ADDED_PARAMETER_TOKENS = 62


def configured(context: PlanContext) -> list[ServerConfig]:
    found = (
        server
        for file, settings in context.settings.files.items()
        for server in read_servers(settings.get("mcpServers"), context.name(file))
    )
    return list({server.name: server for server in found}.values())


def segments(server: ServerConfig, offer: ServerOffer) -> ServerSegments:
    """The client sends every tool whole, from the first request on."""
    functions = [
        {
            "name": in_a_tool_name(f"mcp_{server.name}_{as_text(tool.get('name'))}"),
            "description": as_text(tool.get("description")),
            "parametersJsonSchema": as_object(tool.get("inputSchema")),
        }
        for tool in offer.tools
    ]
    schemas = gemini.head({"tools": [{"functionDeclarations": functions}]}).segments
    added = _WRAPPER_TOKENS * bool(offer.instructions) + _ADDED_PARAMETER_TOKENS * len(functions)
    own = size_only_segment("mcp", Kind.TOOLS, "The client's additions", added)
    return ServerSegments([*schemas, server_text(server, offer.instructions), own])
