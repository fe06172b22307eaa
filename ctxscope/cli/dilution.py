"""`ctxscope dilution`."""

import click

from ctxscope.analysis.dilution import measure
from ctxscope.analysis.standing import follow
from ctxscope.analysis.thinning import thinning_of
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened
from ctxscope.cli import output
from ctxscope.cli.flags import Format, all_option, formats, pin_option
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, source
from ctxscope.report.json import build


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="Where each directive sits, and how deep."
)
@pin_option
@all_option
@formats
@source
def command(
    opened: Opened, options: Options, pins: tuple[str, ...], unfold: bool, format_: Format
) -> None:
    """Show where each directive sits in the document, and how much surrounds it.

    Share, depth and tokens since are measured. The index beside them is a prior from published
    curves: it ranks what to look at first, and is no probability.

    \b
    Examples:
      ctxscope dilution
      ctxscope dilution demo@30
      ctxscope dilution --pin "amounts are in cents"
    """
    session = opened.session
    document = session.document(opened.turn or -1)
    result = measure(session, document, follow(session, document.turn, pins))
    if format_ is Format.JSON:
        output.print_json(build.dilution(result), document.warnings)
        return
    from ctxscope.report import dilution as report

    thinning = thinning_of(session, result)
    output.print_report(
        lambda view: report.render(result, thinning, view),
        format_,
        document.warnings,
        unfold=unfold,
        notes=opened.notes,
    )
