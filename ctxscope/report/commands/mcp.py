"""`mcp` reports what each server costs at the start, and once its tools are loaded."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from ctxscope.model.basis import combine
from ctxscope.model.servers import MeasuredServer, ServerConfig
from ctxscope.model.text import printable
from ctxscope.report import numbers
from ctxscope.report.blocks import (
    Align,
    Block,
    Column,
    Gap,
    Heading,
    Hint,
    Paragraph,
    Row,
    Table,
    number_column,
)
from ctxscope.report.masking import mask
from ctxscope.report.palette import Span, Tone

_MEANING = (
    "“At start” is in every request. “Loaded” is the size once the agent has loaded every tool, "
    "which a log often does not show. ~ marks an estimate."
)


def report(servers: Sequence[MeasuredServer], *, were_run: bool) -> Iterator[Block]:
    if not servers:
        yield Paragraph("No agent has an MCP server set up here.", public=True)
        return
    columns = [
        *map(number_column, ("at start", "loaded", "tools")),
        Column("from", public=True),
        Column("server", Align.FIT, public=True),
        Column("set in", Align.FIT, public=True),
    ]
    for agent, group in groupby(servers, key=lambda server: server.agent):
        own = sorted(group, key=lambda server: -(server.size.startup if server.size else -1))
        yield Heading(_summary(agent, own), public=True)
        yield Table(columns, list(map(_row, own)))
    yield from (Gap(), Paragraph(_MEANING, Tone.MUTED, public=True))
    if not were_run and any(not s.size or s.size.loaded is None or s.problem for s in servers):
        yield Hint(
            "Start the servers and measure them, if you trust this project", "ctxscope mcp --run"
        )


def _summary(agent: str, servers: Sequence[MeasuredServer]) -> str:
    sizes = [server.size for server in servers if server.size]
    if not sizes:
        return f"{agent} has {numbers.plural(len(servers), 'server')}, with no known size."
    total = numbers.tokens(sum(size.startup for size in sizes), combine(*(s.basis for s in sizes)))
    unmeasured = len(servers) - len(sizes)
    unknown = f", and has {unmeasured:,} more of unknown size" if unmeasured else ""
    return f"{agent} sends {total} tokens for {numbers.plural(len(sizes), 'server')}{unknown}."


def _row(server: MeasuredServer) -> Row:
    _, config, size, _ = server
    where = Span(config.path, Tone.MUTED)
    if not size:
        return ["-", "-", "-", Span("not measured", Tone.WARNING), config.name, where]
    loaded = "-" if size.loaded is None else numbers.tokens(size.loaded, size.basis)
    tools = "-" if size.tools is None else f"{size.tools:,}"
    return [
        numbers.tokens(size.startup, size.basis),
        loaded,
        tools,
        size.source,
        config.name,
        where,
    ]


def what_will_run(server: ServerConfig) -> str:
    """Variables are shown as they are written, and only the names of those that are set."""
    settings = [f"{name}=…" for name in server.environment]
    action = " ".join([*settings, shlex.join(server.command)]) if server.command else server.url
    verb = "Starting" if server.command else "Connecting to"
    return printable(mask(f"{verb} {server.name}: {action}")).replace("\n", "␊")
