"""This module wires up `ctxscope advise`."""

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import click

from ctxscope.analysis.advice.finding import Advice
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
    print_plain,
    warn,
)
from ctxscope.cli.period import Scope, period_flags
from ctxscope.config.find import advice_settings, advice_settings_near
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import Setup, issue_warnings
from ctxscope.model.text import printable
from ctxscope.report.blocks import Block, Paragraph, RenderOptions
from ctxscope.report.commands import cost
from ctxscope.report.commands.advise import period_report, report
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Suggest what to change.")
@click.option(
    "--patch",
    "as_patch",
    is_flag=True,
    help="Print the mechanical fixes for `git apply`. This writes nothing.",
)
@report_output
@takes_reference
@period_flags
def command(
    ref: str | None,
    turn: int | None,
    options: Options,
    scope: Scope | None,
    output: OutputOptions,
    as_patch: bool,
) -> None:
    """Find wasted money, injected instructions and faults in the project's instruction files.

    Each finding comes with what it cost and how to fix it. The dearest come first.

    \b
    Examples:
      ctxscope advise demo
      ctxscope advise --since 7d
      ctxscope advise . --all
      ctxscope advise --patch
    """
    if as_patch and (scope or output.format is not OutputFormat.TEXT):
        raise click.UsageError("--patch prints only a patch, so it takes no period or format")
    if scope:
        _advise_on_a_period(scope, options, output)
        return
    ref = ref or ("." if as_patch and turn is None else None)
    opened = open_turn(ref, turn, options)
    document = opened.document()
    advice = advise(opened.session, document, advice_settings(opened.session))
    if as_patch:
        _print_patch(advice, opened.session.setup())
        return
    # A load issue that has become a finding, ignored or not, is not also a warning.
    issues = (issue for issue in document.notes if issue.cause not in REPORTED_ISSUES)
    warnings = [*issue_warnings(issues), *document.other_warnings]
    to_json = partial(build.advise, advice, document)
    emit(output, to_json, partial(report, advice, document), warnings, opened)


def _print_patch(advice: Advice, setup: Setup | None) -> None:
    from ctxscope.analysis.advice.patch import patch

    if not setup:
        raise CtxscopeError("--patch needs the project's files, which are not on this machine")
    if not (diff := patch(advice.findings, setup.files)):
        warn(["no finding has a mechanical fix"])
    elif sys.stdout.isatty():
        print_plain([printable(diff.decode(errors="replace"))])
    else:
        sys.stdout.buffer.write(diff)


def _advise_on_a_period(scope: Scope, options: Options, output: OutputOptions) -> None:
    bill, warnings = scope.bill(options)
    advice = advise_on_a_period(bill, advice_settings_near(scope.directory or Path.cwd()).ignore)
    if not bill.requests and output.format is OutputFormat.JSON:
        warnings.append(scope.nothing_found(options))

    def blocks(render_options: RenderOptions) -> Iterable[Block]:
        if not bill.requests:
            return [Paragraph(scope.nothing_found(options))]
        refs = discovery.short_refs(f.source for f in advice.findings if f.source)
        return [*cost.title(bill, scope.name), *period_report(advice, refs, render_options)]

    emit(output, partial(build.advise_on_a_period, advice), blocks, warnings)
