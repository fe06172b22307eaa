"""This module wires up `ctxscope compaction`."""

from functools import partial

import click

from ctxscope.analysis.compaction import forecast
from ctxscope.analysis.history import follow_branch
from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.cli.options import (
    TAKES_NEGATIVE_TURNS,
    opens_reference,
    pin_option,
    report_output,
)
from ctxscope.cli.output import (
    OutputOptions,
    emit,
)
from ctxscope.report.commands.compaction import report
from ctxscope.report.json import build


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="Show what compactions dropped, or would."
)
@pin_option
@report_output
@opens_reference
def command(
    opened: OpenedSession, options: Options, pins: tuple[str, ...], output: OutputOptions
) -> None:
    """Show what you said that the agent no longer has, and what the next compaction puts at risk.

    \b
    Examples:
      ctxscope compaction
      ctxscope compaction demo@12 --all
      ctxscope compaction --pin "the staging database is read-only"
    """
    session = opened.as_it_stands().session
    document = opened.document()
    result = forecast(session, document, follow_branch(session, document.turn, pins))
    emit(
        output,
        partial(build.compaction, result),
        partial(report, result),
        document.warnings,
        opened,
    )
