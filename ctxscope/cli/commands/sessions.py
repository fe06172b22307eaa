"""This module wires up `ctxscope sessions`."""

from functools import partial
from pathlib import Path

import click

from ctxscope.assembly import discovery
from ctxscope.assembly.list_sessions import list_sessions
from ctxscope.assembly.options import Options
from ctxscope.cli.options import (
    json_output,
    overrides,
)
from ctxscope.cli.output import (
    OutputFormat,
    OutputOptions,
    emit,
    print_plain,
)
from ctxscope.report.commands.sessions import report
from ctxscope.report.json import build


@click.command(short_help="List this project's sessions.")
@click.option("--all", "everywhere", is_flag=True, help="List the sessions of every project.")
@json_output
@overrides
def command(options: Options, everywhere: bool, output: OutputOptions) -> None:
    """List the sessions of this project and its worktrees, the latest first.

    \b
    Example:
      ctxscope sessions --all
    """
    directory = None if everywhere else Path.cwd()
    summaries, warnings = list_sessions(directory, options)
    if not summaries:
        nothing_found = "\n".join(discovery.nothing_found(directory, options.agent))
        if output.format is OutputFormat.TEXT:
            print_plain([nothing_found, "\n"], warnings)
            return
        warnings.append(nothing_found)
    refs = [summary.ref for summary in summaries]
    emit(
        output,
        partial(build.sessions, summaries),
        lambda _: report(summaries, discovery.short_refs(refs), everywhere=everywhere),
        warnings,
    )
