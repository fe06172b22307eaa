"""A snapshot is a file with the sizes of a project's MCP servers. It holds names and figures."""

import json
from collections.abc import Iterable

from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.servers import MeasuredServer, ServerSize, SizeSource
from ctxscope.wire.json_values import Json, as_object, parse
from ctxscope.workspace.tree import Tree

VERSION = 1

Snapshot = dict[tuple[str, str], ServerSize]
"""The key is an agent and a server's name."""


def snapshot_text(servers: Iterable[MeasuredServer]) -> str:
    entries = [
        {
            "agent": agent,
            "name": config.name,
            "fingerprint": size.fingerprint,
            "tokenizer": size.tokenizer,
            "basis": size.basis.value,
            "tools": size.tools,
            "startup": size.startup,
            "loaded": size.loaded,
        }
        for agent, config, size, _ in servers
        if size
    ]
    return json.dumps({"version": VERSION, "servers": entries}, indent=2) + "\n"


def read_snapshot(tree: Tree, name: str) -> Snapshot:
    content = tree.read_bytes(tree.root / name)
    again = f"run `ctxscope mcp --run -o {name}` and commit it"
    if content is None:
        raise CtxscopeError(f"the MCP snapshot {name} is missing, or git ignores it; {again}")
    try:
        saved = as_object(parse(content))
        if _count(saved["version"]) > VERSION:
            raise CtxscopeError(f"the MCP snapshot {name} needs a newer ctxscope")
        return {(str(e["agent"]), str(e["name"])): _size(e) for e in saved["servers"]}
    except (ValueError, LookupError, TypeError):
        raise CtxscopeError(f"the MCP snapshot {name} is damaged; {again}") from None


def _size(entry: Json) -> ServerSize:
    loaded, tools = (None if entry[k] is None else _count(entry[k]) for k in ("loaded", "tools"))
    return ServerSize(
        startup=_count(entry["startup"]),
        loaded=loaded,
        tools=tools,
        basis=Basis(entry["basis"]),
        tokenizer=str(entry["tokenizer"]),
        source=SizeSource.SNAPSHOT,
        fingerprint=str(entry["fingerprint"]),
    )


def _count(value: object) -> int:
    if type(value) is not int or value < 0:
        raise ValueError(value)
    return value
