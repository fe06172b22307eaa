"""This module wires up `ctxscope trace`."""

from functools import partial

import click

from ctxscope.analysis.dilution import measure_dilution
from ctxscope.analysis.history import follow_branch
from ctxscope.analysis.trace.follow import trace
from ctxscope.assembly.open import is_reference
from ctxscope.assembly.options import Options
from ctxscope.cli.options import (
    TAKES_NEGATIVE_TURNS,
    Reference,
    open_turn,
    overrides,
    pin_option,
    repo_flags,
    report_output,
)
from ctxscope.cli.output import (
    OutputOptions,
    emit,
)
from ctxscope.report.commands.trace import report, rules_report
from ctxscope.report.json import build


@click.command(
    context_settings={**TAKES_NEGATIVE_TURNS, "allow_extra_args": True},
    short_help="Follow a sentence or a file through a session.",
)
@click.argument("text", required=False)
@click.argument("ref", type=Reference(), required=False)
@click.option("--turn", type=int, metavar="N", help="Stop at this turn; -1 is the last.")
@pin_option
@report_output
@overrides
@repo_flags
def command(
    text: str | None,
    ref: str | None,
    turn: int | None,
    options: Options,
    pins: tuple[str, ...],
    output: OutputOptions,
) -> None:
    """Show when a sentence or a file entered the context, where it sat, and when and why it left.

    Case, spacing and quote style don't matter. With no TEXT, this lists each rule and whether it
    is still there. A single argument that names a session or a turn is taken as REF.

    \b
    Examples:
      ctxscope trace "never edit a migration"
      ctxscope trace db/schema.sql 3f2a@40
      ctxscope trace demo
    """
    _refuse_stray_words(text)
    if text and ref is None and is_reference(text):
        text, ref = None, text
    opened = open_turn(ref, turn, options).as_it_stands()
    if text is not None and pins:
        raise click.UsageError("--pin adds to the list of rules, so leave out TEXT or --pin")
    session = opened.session
    document = opened.document()
    if text is None:
        rules = measure_dilution(session, document, follow_branch(session, document.turn, pins))
        to_json = partial(build.trace_directives, rules)
        to_blocks = partial(rules_report, rules)
    else:
        result = trace(session, document, text)
        to_json = partial(build.trace, result)
        to_blocks = partial(report, result)
    emit(output, to_json, to_blocks, document.warnings, opened)


def _refuse_stray_words(text: str | None) -> None:
    """TEXT takes anything, so an unknown flag or an unquoted sentence has to be caught here."""
    context = click.get_current_context()
    if text is not None and text.startswith("-") and len(text.split()) == 1:
        Reference().convert(text, None, context)
    for word in context.args:
        Reference().convert(word, None, context)
    if context.args:
        raise click.UsageError("TEXT is one argument: put a sentence in quotes")
