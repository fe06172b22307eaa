"""`ctxscope advise`."""

import click

from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened
from ctxscope.cli import output
from ctxscope.cli.flags import Format, all_option, formats
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, source
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="What to change, costliest first.")
@all_option
@formats
@source
def command(opened: Opened, options: Options, unfold: bool, format_: Format) -> None:
    """Find waste, foreign instructions and faults in the set-up, each with its cost and fix.

    \b
    Examples:
      ctxscope advise
      ctxscope advise demo
      ctxscope advise . --all
    """
    from ctxscope.analysis.advice.setup import CAUSES
    from ctxscope.budgets.advising import advise
    from ctxscope.report import advice as report

    document = opened.session.document(opened.turn or -1)
    advice = advise(opened.session, document)
    # A planner's note that has become a finding, ignored or not, is not said twice.
    ruled = {str(note) for note in document.notes if note.cause in CAUSES}
    warnings = [each for each in document.warnings if each not in ruled]
    if format_ is Format.JSON:
        output.print_json(build.advise(advice), warnings)
        return
    output.print_report(
        lambda view: report.render(advice, view),
        format_,
        warnings,
        unfold=unfold,
        notes=opened.notes,
    )
