"""This module lists the MCP servers that a session starts, and what the client sends for each."""

from collections.abc import Iterator

from ctxscope.agents.codex import facts
from ctxscope.agents.codex.settings import Settings
from ctxscope.agents.mcp_config import in_a_tool_name, read_servers, server_text
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.wire import responses
from ctxscope.wire.json_values import as_object, as_text
from ctxscope.workspace.tree import Tree

_LONGEST_SUMMARY = 250


def configured(tree: Tree, settings: Settings) -> Iterator[ServerConfig]:
    folders = [settings.home, *(folder / ".codex" for folder in settings.folders)]
    files = [folder / "config.toml" for folder in reversed(folders)]
    for server in read_servers(settings.values.get("mcp_servers"), ""):
        holders = (file for file in files if server.name in (tree.read(file) or ""))
        yield server._replace(path=tree.name(next(holders, files[-1])))


def segments(model: str, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
    """For a model that it knows, the client sends one line in place of the tools."""
    name = in_a_tool_name(f"mcp__{server.name}")
    tools = [
        {
            "type": "function",
            "name": as_text(tool.get("name")),
            "description": as_text(tool.get("description")),
            "strict": False,
            "parameters": as_object(tool.get("inputSchema")),
        }
        for tool in offer.tools
    ]
    about = offer.instructions or f"Tools in the {name} namespace."
    whole = [server_text(server, about), *responses.schemas(tools, name)]
    if not facts.is_bundled(model):
        return ServerSegments(whole)
    summary = about.partition("\n")[0]
    if len(summary) > _LONGEST_SUMMARY:
        summary = f"{summary[: _LONGEST_SUMMARY - 3]}..."
    return ServerSegments([server_text(server, f"- {name}: {summary}\n")], whole)
