"""This module lists the MCP servers that a session starts, and what the client sends for each."""

from ctxscope.agents.copilot.planning.context import PlanContext
from ctxscope.agents.mcp_config import in_a_tool_name, read_servers
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.wire import chat_completions
from ctxscope.wire.json_values import as_object, as_text

_PROJECT_FILES = (".mcp.json", ".github/mcp.json")


def configured(context: PlanContext) -> list[ServerConfig]:
    """A folder's first file hides its second, and a nearer server replaces one of its name."""
    files = [context.home / "mcp-config.json"] if context.home else []
    for folder in context.folders:
        files += [folder / n for n in _PROJECT_FILES if context.tree.is_file(folder / n)][:1]
    found = (
        server
        for file in files
        for server in read_servers(context.settings(file).get("mcpServers"), context.name(file))
    )
    return list({server.name: server for server in found}.values())


def segments(server: ServerConfig, offer: ServerOffer) -> ServerSegments:
    """The client sends every tool whole, and by default none of the server's instructions."""
    functions = [
        {
            "name": in_a_tool_name(f"{server.name}-{as_text(tool.get('name'))}"),
            "description": as_text(tool.get("description")),
            "parameters": as_object(tool.get("inputSchema")),
        }
        for tool in offer.tools
    ]
    return ServerSegments(chat_completions.head({"functions": functions}).segments)
