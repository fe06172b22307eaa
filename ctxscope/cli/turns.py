"""`ctxscope turns`."""

import click

from ctxscope.analysis.timeline import timeline
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened
from ctxscope.cli import output
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, json_option, source
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="How size and cost climb.")
@click.option("--count", is_flag=True, help="Count each turn too, beside the reported size.")
@click.option("--grep", metavar="TEXT", help="Only turns whose prompt or action holds this.")
@json_option
@source
def command(opened: Opened, options: Options, count: bool, grep: str | None, as_json: bool) -> None:
    """List a session's turns: prompt or action, size, growth, cache use and cost.

    \b
    Examples:
      ctxscope turns
      ctxscope turns demo --grep migrat
    """
    session = opened.session
    counts = session.counts() if count else None
    rows = timeline(session, counts, grep, options.progress)
    tokenizer = session.tokenizer() if counts else None
    basis = tokenizer.basis if tokenizer else None
    warnings = [*session.warnings, *(tokenizer.caveats if tokenizer else ())]
    if as_json:
        output.print_json(build.turns(session, rows, basis), warnings)
        return
    from ctxscope.report import turns

    output.print_text(turns.render(session, rows, basis, output.width(), opened.notes), warnings)
