"""This module wires up `ctxscope report`."""

import os
from pathlib import Path

import click

from ctxscope.analysis.cost.period import ALL_TIME
from ctxscope.assembly.options import Options
from ctxscope.assembly.save import refuse_a_log, save
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, open_turn, takes_log
from ctxscope.cli.output import print_plain
from ctxscope.cli.path_arguments import UserPath
from ctxscope.cli.period import Scope, period_flags
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import printable


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Write an HTML page to send.")
@click.option(
    "-o",
    "--output",
    "file",
    required=True,
    type=UserPath(dir_okay=False, path_type=Path),
    help="Write the page to this file.",
)
@click.option("--text", "with_text", is_flag=True, help="Also quote prompts, rules and evidence.")
@takes_log
@period_flags
def command(
    ref: str | None,
    turn: int | None,
    options: Options,
    scope: Scope | None,
    file: Path,
    with_text: bool,
) -> None:
    """Write one HTML page about a session or a period: what filled it, cost most and was lost.

    The page loads nothing from outside. Without --text it holds only names and figures. A folder
    as REF stands for all the sessions of its project.

    \b
    Examples:
      ctxscope report demo -o demo.html
      ctxscope report --since 7d -o week.html
    """
    from ctxscope.assembly.attributions import bill_of_session
    from ctxscope.config.find import advice_settings, advice_settings_near
    from ctxscope.report.html import contents, page

    refuse_a_log(file)
    if not scope and ref and os.path.isdir(folder := os.path.expanduser(ref)):
        scope = Scope(ALL_TIME, Path(folder))
    if scope:
        bill, warnings = scope.bill(options)
        if not bill.requests:
            raise CtxscopeError(scope.nothing_found(options))
        settings = advice_settings_near(scope.directory or Path.cwd())
        gathered = contents.of_a_period(bill, scope.name, settings, options)
    else:
        opened = open_turn(ref, turn, options)
        session = opened.require_log("A report")
        bill, warnings = bill_of_session(opened, options)
        last = session.number(opened.as_it_stands().turn)
        gathered = contents.of_a_session(session, last, bill, advice_settings(session), options)
    save(file, page.render(gathered, with_text=with_text))
    holds = "quotes the conversation" if with_text else "holds names and figures only"
    print_plain([f"Wrote {printable(str(file))}, which {holds}.\n"], warnings)
