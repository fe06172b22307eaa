"""This module asks MCP servers for their tools, through the official SDK. It calls none of them."""

import asyncio
import logging
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from ctxscope.assembly.servers.limit_output import MOST_BYTES
from ctxscope.model.servers import ServerConfig, ServerOffer

_AT_ONCE = 4
_MOST_PAGES = 200
_LIMITER = Path(__file__).with_name("limit_output.py")
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


def offers(servers: Sequence[ServerConfig], root: Path, seconds: float) -> list[ServerOffer | str]:
    """Return what each server offers, or words that say what became of it."""
    # The SDK logs a server's faulty output, which can hold anything.
    logging.disable(logging.CRITICAL)

    async def ask_all() -> list[ServerOffer | str]:
        slots = asyncio.Semaphore(_AT_ONCE)
        return await asyncio.gather(*(_ask(server, root, seconds, slots) for server in servers))

    try:
        return asyncio.run(ask_all())
    finally:
        logging.disable(logging.NOTSET)


async def _ask(
    server: ServerConfig, root: Path, seconds: float, slots: asyncio.Semaphore
) -> ServerOffer | str:
    if not server.command and not server.url:
        return "has neither a command nor a URL"
    offer = None
    with tempfile.TemporaryFile("w+", errors="replace") as outcome:
        try:
            async with slots:
                with anyio.move_on_after(seconds):
                    async with Client(_transport(server, root, outcome)) as client:
                        offer = await _list(client)
            return offer or f"was stopped, because it did not answer in {seconds:g} seconds"
        except Exception:  # A server's own words can hold a secret, so they are not repeated.
            outcome.seek(0)
            return offer or outcome.readline().strip() or "refused, or could not be reached"


async def _list(client: Client) -> ServerOffer | str:
    if client.server_capabilities.tools is None:
        return ServerOffer(client.instructions or "", [])
    tools: list[dict[str, Any]] = []
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += (t.model_dump(mode="json", by_alias=True, exclude_none=True) for t in page.tools)
        if not (cursor := page.next_cursor):
            return ServerOffer(client.instructions or "", tools)
    return "was stopped, because it listed tools without end"


@asynccontextmanager
async def _transport(server: ServerConfig, root: Path, outcome: TextIO) -> AsyncIterator[Any]:
    folders = {"workspaceFolder": str(root), "CLAUDE_PROJECT_DIR": str(root)}
    variables = {**os.environ, **folders, "CLAUDE_PLUGIN_ROOT": server.plugin_folder}

    def filled(text: str) -> str:
        return _VARIABLE.sub(lambda found: variables.get(found[1]) or found[2] or "", text)

    headers = {name: filled(value) for name, value in server.headers.items()}
    url = filled(server.url)
    if server.command:
        parameters = StdioServerParameters(
            command=sys.executable,
            args=["-I", "-S", str(_LIMITER), *map(filled, server.command)],
            env={**os.environ, **{name: filled(v) for name, v in server.environment.items()}},
            cwd=root / filled(server.directory),
        )
        async with stdio_client(parameters, outcome) as streams:
            yield streams
    elif server.uses_sse:
        async with sse_client(url, headers, max_sse_event_size=MOST_BYTES) as streams:
            yield streams
    else:
        async with (
            httpx2.AsyncClient(headers=headers, timeout=None) as http,
            streamable_http_client(url, http_client=http, max_sse_event_size=MOST_BYTES) as streams,
        ):
            yield streams
