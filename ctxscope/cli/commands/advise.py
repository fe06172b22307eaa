"""This module wires up `ctxscope advise`."""

from functools import partial

import click

from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.cli.options import (
    TAKES_NEGATIVE_TURNS,
    opens_reference,
    report_output,
)
from ctxscope.cli.output import (
    OutputOptions,
    emit,
)
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Suggest what to change.")
@report_output
@opens_reference
def command(opened: OpenedSession, options: Options, output: OutputOptions) -> None:
    """Find wasted tokens, injected instructions and faults in the project's instruction files.

    Each finding comes with what it cost and how to fix it.

    \b
    Examples:
      ctxscope advise
      ctxscope advise demo
      ctxscope advise . --all
    """
    from ctxscope.analysis.advice.rules.setup_faults import REPORTED_ISSUES
    from ctxscope.analysis.advice.run_rules import advise
    from ctxscope.config.find import configured_ignores
    from ctxscope.model.setup import issue_warnings
    from ctxscope.report.commands.advise import report

    document = opened.document()
    advice = advise(opened.session, document, configured_ignores(opened.session))
    # A load issue that has become a finding, ignored or not, is not also a warning.
    issues = (issue for issue in document.notes if issue.cause not in REPORTED_ISSUES)
    warnings = [*issue_warnings(issues), *document.other_warnings]
    emit(output, partial(build.advise, advice), partial(report, advice), warnings, opened)
