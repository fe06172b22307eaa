"""This module lists the MCP servers that a session starts, and what the client sends for each."""

import re
from collections.abc import Iterator
from itertools import accumulate

from ctxscope.agents.mcp_config import in_a_tool_name, server_text
from ctxscope.agents.opencode import facts
from ctxscope.agents.opencode.settings import Settings
from ctxscope.agents.opencode.system_prompt import server_instructions
from ctxscope.agents.planning import IssueCollector
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.model.text import one_line
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json, as_list, as_object, as_text, as_texts, to_display_json

_VARIABLE = re.compile(r"\{env:(\w+)\}")
_DEEPEST_SCHEMA = 8


def configured(issues: IssueCollector, settings: Settings) -> Iterator[ServerConfig]:
    for name, (file, fields) in settings.servers.items():
        if fields.get("enabled") is not False and fields.get("disabled") is not True:
            yield ServerConfig(
                name=one_line(name),
                path=issues.name(file),
                command=tuple(map(_with_variables, as_texts(fields.get("command")))),
                environment=_table(fields.get("environment")),
                directory=as_text(fields.get("cwd")),
                url=_with_variables(fields.get("url")),
                headers=_table(fields.get("headers")),
                is_always_loaded=fields.get("codemode") is False,
            )


def segments(server: ServerConfig, offer: ServerOffer) -> ServerSegments:
    """The client lists the shortest signatures that fit, and the model searches for the rest."""
    told = {"server": server.name, "instructions": offer.instructions}
    own = [server_instructions(told)] if offer.instructions else []
    if server.is_always_loaded:
        tools = [_definition(server, tool) for tool in offer.tools]
        return ServerSegments([*anthropic.head({"tools": tools}).segments, *own])
    lines = sorted((_signature(server, tool) for tool in offer.tools), key=len)
    room = facts.CATALOG_TOKENS_FOR_A_SERVER * facts.CHARACTERS_A_TOKEN
    shown = sum(size <= room for size in accumulate(map(len, lines)))
    listed = [server_text(server, line) for line in lines]
    return ServerSegments([*listed[:shown], *own], listed[shown:])


def _with_variables(value: object) -> str:
    """Write a variable as other agents do. It is filled in only if the server is run."""
    return _VARIABLE.sub(r"${\1}", as_text(value))


def _table(table: object) -> dict[str, str]:
    return {key: _with_variables(value) for key, value in as_object(table).items()}


def _definition(server: ServerConfig, tool: Json) -> Json:
    return {
        "name": in_a_tool_name(f"{server.name}_{as_text(tool.get('name'))}"),
        "description": as_text(tool.get("description")),
        "input_schema": as_object(tool.get("inputSchema")),
    }


def _signature(server: ServerConfig, tool: Json) -> str:
    said = as_text(tool.get("description")).partition("\n")[0].strip()
    limit = facts.TOOL_DESCRIPTION_CHARACTERS
    comment = said if len(said) <= limit else f"{said[: limit - 3]}..."
    name = f"tools.{in_a_tool_name(server.name)}.{as_text(tool.get('name'))}"
    takes, gives = (_type(as_object(tool.get(key)), 1) for key in ("inputSchema", "outputSchema"))
    return f"\n  - {name}({takes}): Promise<{gives}>" + (f" // {comment}" if comment else "")


def _type(schema: Json, depth: int) -> str:
    """Write a JSON Schema as a TypeScript type, near enough for its size."""
    if choices := as_list(schema.get("enum")):
        return " | ".join(f'"{to_display_json(choice)}"' for choice in choices)
    if depth > _DEEPEST_SCHEMA:
        return "unknown"
    if schema.get("type") == "array":
        return f"Array<{_type(as_object(schema.get('items')), depth + 1)}>"
    if schema.get("type") != "object":
        return as_text(schema.get("type")).replace("integer", "number") or "unknown"
    lines = []
    for name, value in as_object(schema.get("properties")).items():
        field = as_object(value)
        notes = as_texts([field.get("description"), field.get("type") == "integer" and "@integer"])
        lines += [f"/** {' '.join(notes)} */"] if notes else []
        mark = "" if name in as_list(schema.get("required")) else "?"
        lines.append(f"{name}{mark}: {_type(field, depth + 1)},")
    return "{" + "".join(f"\n{'  ' * depth}{line}" for line in lines) + "\n}"
