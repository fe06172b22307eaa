"""This module wires up `ctxscope mcp`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ctxscope.agents import registry
from ctxscope.assembly.options import Options
from ctxscope.assembly.save import refuse_a_log, save
from ctxscope.assembly.servers.known_sizes import NOT_MEASURED
from ctxscope.assembly.servers.measure import run_servers, servers_of_each_agent
from ctxscope.assembly.servers.snapshot import snapshot_text
from ctxscope.cli.options import overrides, report_output
from ctxscope.cli.output import OutputOptions, emit
from ctxscope.cli.path_arguments import UserPath
from ctxscope.cli.progress import PROGRESS
from ctxscope.cli.project_config import options_by_agent, with_project_config
from ctxscope.model.servers import MeasuredServer, ServerConfig
from ctxscope.report.commands.mcp import report, what_will_run
from ctxscope.report.json import build_repo
from ctxscope.workspace.paths import is_inside


@click.command(short_help="Show what each MCP server costs.")
@click.argument(
    "directory", type=UserPath(exists=True, file_okay=False, path_type=Path), default="."
)
@click.option(
    "--run", is_flag=True, help="Start each server, or connect to it, and list its tools."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    default=20,
    metavar="SECONDS",
    help="Stop a server that takes longer than this. The default is 20.",
)
@click.option(
    "-o",
    "--output",
    "file",
    type=UserPath(dir_okay=False, path_type=Path),
    help="Save the figures of the project's own servers, for `check` to count.",
)
@report_output
@overrides
def command(
    directory: Path,
    run: bool,
    timeout: float,
    file: Path | None,
    options: Options,
    output: OutputOptions,
) -> None:
    """Show the tokens that each MCP server adds at the start, and once its tools are loaded.

    The figures come from the newest log that holds the server. Only --run starts anything.

    \b
    Examples:
      ctxscope mcp
      ctxscope mcp --run -o mcp-sizes.json
    """
    if file:
        refuse_a_log(file)
    _, warnings = with_project_config(str(directory), options)
    planning = [agent.name for agent in registry.AGENTS if agent.planner]
    each = options_by_agent(directory.resolve(), options, planning)
    known = servers_of_each_agent(directory, each)
    servers = run_servers(known, timeout, _announce) if run else [server for _, server in known]
    warnings += (
        f"the MCP server {server.config.name} {server.problem}"
        for server in servers
        if server.problem not in (None, NOT_MEASURED)
    )
    if file:
        warnings += _save(file, servers)
    emit(
        output,
        lambda: build_repo.servers(servers),
        lambda _: report(servers, were_run=run),
        warnings,
    )


def _announce(servers: Sequence[ServerConfig]) -> None:
    PROGRESS.clear()
    for server in servers:
        click.echo(what_will_run(server), err=True)


def _save(file: Path, servers: Sequence[MeasuredServer]) -> list[str]:
    own = [server for server in servers if is_inside(server.config.path)]
    save(file, snapshot_text(own))
    lacking = ", ".join(dict.fromkeys(server.config.name for server in own if not server.size))
    return [f"{file} has no figure for {lacking}"] if lacking else []
