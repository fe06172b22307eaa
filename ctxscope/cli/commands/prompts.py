"""This module wires up `ctxscope prompts`."""

from functools import partial

import click

from ctxscope.analysis.history import follow_branch
from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, opens_reference, report_output
from ctxscope.cli.output import OutputOptions, emit
from ctxscope.report.commands.prompts import report
from ctxscope.report.json import build


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="Show which of your messages are still there."
)
@report_output
@opens_reference
def command(opened: OpenedSession, options: Options, output: OutputOptions) -> None:
    """List each message that you typed on this branch, and whether the agent still has it.

    \b
    Examples:
      ctxscope prompts
      ctxscope prompts demo@20 --all
    """
    session = opened.as_it_stands().require_log("A list of your messages")
    document = opened.document()
    statuses = follow_branch(session, document.turn).prompts
    emit(
        output,
        partial(build.prompts, document, statuses),
        partial(report, document, statuses),
        document.warnings,
        opened,
    )
