"""This module wires up `ctxscope dilution`."""

from functools import partial

import click

from ctxscope.analysis.dilution import file_places, measure_dilution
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
from ctxscope.report.commands.dilution import report
from ctxscope.report.json import build


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="Show how deep each rule is buried."
)
@pin_option
@report_output
@opens_reference
def command(
    opened: OpenedSession, options: Options, pins: tuple[str, ...], output: OutputOptions
) -> None:
    """Show where each rule sits in the context, and how much text surrounds it.

    Those are measured. ctxscope does not judge whether a rule was obeyed. --all adds an index from
    published curves, which ranks what to look at first and is not a probability.

    \b
    Examples:
      ctxscope dilution
      ctxscope dilution demo@30
      ctxscope dilution --pin "amounts are in cents"
    """
    session = opened.as_it_stands().session
    document = opened.document()
    result = measure_dilution(session, document, follow_branch(session, document.turn, pins))
    emit(
        output,
        partial(build.dilution, result),
        lambda render: report(result, list(file_places(session, result)), render),
        document.warnings,
        opened,
    )
