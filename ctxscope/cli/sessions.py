"""`ctxscope sessions`."""

from pathlib import Path

import click

from ctxscope.assembly import discovery
from ctxscope.assembly.listing import list_sessions
from ctxscope.assembly.options import Options
from ctxscope.cli import output
from ctxscope.cli.options import json_option, overrides
from ctxscope.report.json import build


@click.command(short_help="List this project's sessions.")
@click.option("--all", "everywhere", is_flag=True, help="Every project's sessions.")
@json_option
@overrides
def command(options: Options, everywhere: bool, as_json: bool) -> None:
    """List the sessions of this project and its worktrees, last written first.

    \b
    Example:
      ctxscope sessions --all
    """
    directory = None if everywhere else Path.cwd()
    summaries, warnings = list_sessions(directory, options)
    if not summaries:
        warnings.append("\n".join(discovery.nothing_found(directory, options.agent)))
    if as_json:
        output.print_json(build.sessions(summaries), warnings)
    elif summaries:
        from ctxscope.report import sessions

        ids = [found.log.id for found in discovery.all_logs(None)]
        output.print_text(sessions.render(summaries, ids, everywhere, output.width()), warnings)
    else:
        output.print_plain([warnings.pop(), "\n"], warnings)
