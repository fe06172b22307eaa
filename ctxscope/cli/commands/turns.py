"""This module wires up `ctxscope turns`."""

from functools import partial

import click

from ctxscope.analysis.turns import by_prompt, summarise_turns
from ctxscope.assembly import discovery
from ctxscope.assembly.billing import unpriced_warnings
from ctxscope.assembly.open import LAST_TURN, OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import compacted_since_warning
from ctxscope.cli.options import (
    TAKES_NEGATIVE_TURNS,
    opens_reference,
    report_output,
)
from ctxscope.cli.output import (
    OutputFormat,
    OutputOptions,
    emit,
)
from ctxscope.report.commands.turns import report
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="List each turn's size and cost.")
@click.option("--count", is_flag=True, help="Count each turn too, beside the reported size.")
@click.option("--grep", metavar="TEXT", help="List only turns whose prompt or reply holds this.")
@click.option(
    "--by-prompt", "folds", is_flag=True, help="Give each prompt one row, with its turns."
)
@report_output
@opens_reference
def command(
    opened: OpenedSession,
    options: Options,
    count: bool,
    folds: bool,
    grep: str | None,
    output: OutputOptions,
) -> None:
    """List a session's turns with their size, growth, cache use and cost.

    A turn is one request to the model, so one prompt usually leads to many.

    \b
    Examples:
      ctxscope turns
      ctxscope turns demo --by-prompt
      ctxscope turns demo --grep migrat
    """
    if folds and (grep or count or output.format is OutputFormat.JSON):
        raise click.UsageError(
            "--by-prompt takes no --grep, --count or --json; see `cost --by prompt`"
        )
    session = opened.session
    has_no_usage = output.format is not OutputFormat.JSON and not any(
        t.reported for t in session.turns
    )
    counts = session.counts() if count or has_no_usage else None
    summaries = summarise_turns(session, counts, grep, options.progress)
    tokenizer = session.tokenizer() if counts else None
    basis = tokenizer.basis if tokenizer else None
    bill = session.bill
    refs = [child.ref for child in bill.subagents]
    warnings = [*session.warnings, *bill.warnings, *unpriced_warnings(bill.unpriced)]
    if session.ends_on_compaction:
        warnings.append(compacted_since_warning(len(session.turns)))
    named_turn = None if opened.turn == LAST_TURN else opened.turn
    emit(
        output,
        partial(build.turns, session, summaries, basis),
        lambda render: report(
            session,
            summaries,
            basis,
            discovery.short_refs(refs) if refs else {},
            named_turn,
            render,
            by_prompt(summaries) if folds else None,
        ),
        [*warnings, *(tokenizer.caveats if tokenizer else ())],
        opened,
    )
