"""This module wires up `ctxscope advise`."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import click

from ctxscope.analysis.advice.rules.setup_faults import REPORTED_ISSUES
from ctxscope.analysis.advice.run_rules import advise, advise_on_a_period
from ctxscope.assembly import discovery
from ctxscope.assembly.options import Options
from ctxscope.cli.options import (
    TAKES_NEGATIVE_TURNS,
    open_turn,
    report_output,
    takes_reference,
)
from ctxscope.cli.output import (
    OutputFormat,
    OutputOptions,
    emit,
)
from ctxscope.cli.period import Scope, period_flags
from ctxscope.config.find import configured_ignores, ignores_near
from ctxscope.model.setup import issue_warnings
from ctxscope.report.blocks import Block, Paragraph, RenderOptions
from ctxscope.report.commands import cost
from ctxscope.report.commands.advise import period_report, report
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Suggest what to change.")
@report_output
@takes_reference
@period_flags
def command(
    ref: str | None, turn: int | None, options: Options, scope: Scope | None, output: OutputOptions
) -> None:
    """Find wasted money, injected instructions and faults in the project's instruction files.

    Each finding comes with what it cost and how to fix it. The dearest come first.

    \b
    Examples:
      ctxscope advise demo
      ctxscope advise --since 7d
      ctxscope advise . --all
    """
    if scope:
        _advise_on_a_period(scope, options, output)
        return
    opened = open_turn(ref, turn, options)
    document = opened.document()
    advice = advise(opened.session, document, configured_ignores(opened.session))
    # A load issue that has become a finding, ignored or not, is not also a warning.
    issues = (issue for issue in document.notes if issue.cause not in REPORTED_ISSUES)
    warnings = [*issue_warnings(issues), *document.other_warnings]
    to_json = partial(build.advise, advice, document)
    emit(output, to_json, partial(report, advice, document), warnings, opened)


def _advise_on_a_period(scope: Scope, options: Options, output: OutputOptions) -> None:
    bill, warnings = scope.bill(options)
    advice = advise_on_a_period(bill, ignores_near(scope.directory or Path.cwd()))
    if not bill.requests and output.format is OutputFormat.JSON:
        warnings.append(scope.nothing_found(options))

    def blocks(render_options: RenderOptions) -> Iterable[Block]:
        if not bill.requests:
            return [Paragraph(scope.nothing_found(options))]
        refs = discovery.short_refs(f.source for f in advice.findings if f.source)
        return [*cost.title(bill, scope.name), *period_report(advice, refs, render_options)]

    emit(output, partial(build.advise_on_a_period, advice), blocks, warnings)
