"""`ctxscope trace`."""

import click

from ctxscope.analysis.dilution import measure
from ctxscope.analysis.standing import follow
from ctxscope.analysis.trace import trace
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened, is_reference
from ctxscope.cli import output
from ctxscope.cli.flags import Format, all_option, formats, pin_option
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, Reference, open_turn, overrides, repo_flags
from ctxscope.report.json import build


@click.command(
    context_settings={**TAKES_NEGATIVE_TURNS, "allow_extra_args": True},
    short_help="Follow a sentence or a file through turns.",
)
@click.argument("text", required=False)
@click.argument("ref", type=Reference(), required=False)
@click.option("--turn", type=int, metavar="N", help="Stop here; from the end when negative.")
@pin_option
@all_option
@formats
@overrides
@repo_flags
def command(
    text: str | None,
    ref: str | None,
    turn: int | None,
    options: Options,
    pins: tuple[str, ...],
    unfold: bool,
    format_: Format,
) -> None:
    """Follow a sentence or a path: when it entered, where it sat, and when and why it left.

    Case, spacing and quote style don't matter. With no TEXT, lists the state of each directive.
    A single argument that names a session or a turn is taken as REF.

    \b
    Examples:
      ctxscope trace "never edit a migration"
      ctxscope trace db/schema.sql 3f2a@40
      ctxscope trace demo
    """
    context = click.get_current_context()
    if text is not None and text.startswith("-") and len(text.split()) == 1:
        Reference().convert(text, None, context)
    for word in context.args:
        Reference().convert(word, None, context)
    if context.args:
        raise click.UsageError("TEXT is one argument: put a sentence in quotes")
    if text and ref is None and is_reference(text):
        text, ref = None, text
    opened = open_turn(ref, turn, options)
    if text is None:
        _print_states(opened, pins, unfold, format_)
    else:
        _print_trace(opened, text, pins, unfold, format_)


def _print_states(opened: Opened, pins: tuple[str, ...], unfold: bool, format_: Format) -> None:
    session = opened.session
    document = session.document(opened.turn or -1)
    result = measure(session, document, follow(session, document.turn, pins))
    if format_ is Format.JSON:
        output.print_json(build.trace_directives(result), document.warnings)
        return
    from ctxscope.report import states as report

    output.print_report(
        lambda view: report.render(result, view),
        format_,
        document.warnings,
        unfold=unfold,
        notes=opened.notes,
    )


def _print_trace(
    opened: Opened, text: str, pins: tuple[str, ...], unfold: bool, format_: Format
) -> None:
    if pins:
        raise click.UsageError("--pin adds to the list of directives, so leave out TEXT or --pin")
    document = opened.session.document(opened.turn or -1)
    result = trace(opened.session, document, text)
    if format_ is Format.JSON:
        output.print_json(build.trace(result), document.warnings)
        return
    from ctxscope.report import trace as report

    output.print_report(
        lambda view: report.render(result, view),
        format_,
        document.warnings,
        unfold=unfold,
        notes=opened.notes,
    )
