"""This module reads the table of MCP servers, which agents write in nearly the same way."""

import re
from collections.abc import Iterator

from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Segment
from ctxscope.model.servers import ServerConfig
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_object, as_text, as_texts

_NOT_IN_A_TOOL_NAME = re.compile(r"[^A-Za-z0-9_-]")


def read_servers(table: object, path: str, prefix: str = "") -> Iterator[ServerConfig]:
    for name, value in as_object(table).items():
        fields = as_object(value)
        if fields.get("enabled") is False or fields.get("disabled") is True:
            continue
        program = as_text(fields.get("command"))
        yield ServerConfig(
            name=one_line(prefix + name),
            path=path,
            command=(program, *as_texts(fields.get("args"))) if program else (),
            environment=_texts(fields.get("env")),
            directory=as_text(fields.get("cwd")),
            url=as_text(fields.get("httpUrl") or fields.get("url")),
            headers=_texts(fields.get("headers") or fields.get("http_headers")),
            uses_sse=fields.get("type") == "sse",
            is_always_loaded=fields.get("alwaysLoad") is True,
        )


def in_a_tool_name(name: str) -> str:
    return _NOT_IN_A_TOOL_NAME.sub("_", name)


def server_text(server: ServerConfig, text: str) -> Segment:
    return Segment(
        id=f"mcp:{server.name}",
        kind=Kind.TOOLS,
        label=f"MCP server: {server.name}",
        origin=Origin.TOOL,
        text=well_formed(text),
    )


def _texts(table: object) -> Json:
    return {key: str(value) for key, value in as_object(table).items()}
