"""`ctxscope compaction`."""

import click

from ctxscope.analysis.forecast import forecast
from ctxscope.analysis.standing import follow
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened
from ctxscope.cli import output
from ctxscope.cli.flags import Format, all_option, formats, pin_option
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, source
from ctxscope.report.json import build


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="What compaction dropped, and would drop."
)
@pin_option
@all_option
@formats
@source
def command(
    opened: Opened, options: Options, pins: tuple[str, ...], unfold: bool, format_: Format
) -> None:
    """Show what past compactions dropped, and which directives the next one puts at risk.

    \b
    Examples:
      ctxscope compaction
      ctxscope compaction demo@12 --all
      ctxscope compaction --pin "the staging database is read-only"
    """
    session = opened.session
    document = session.document(opened.turn or -1)
    result = forecast(session, document, follow(session, document.turn, pins))
    if format_ is Format.JSON:
        output.print_json(build.compaction(result), document.warnings)
        return
    from ctxscope.report import compaction as report

    output.print_report(
        lambda view: report.render(result, view),
        format_,
        document.warnings,
        unfold=unfold,
        notes=opened.notes,
    )
