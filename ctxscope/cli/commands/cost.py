"""This module wires up `ctxscope cost`."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from ctxscope.analysis.cost.groupings import GroupKey
from ctxscope.analysis.cost.period import ALL_TIME
from ctxscope.analysis.cost.what_if import Change, Lever
from ctxscope.assembly import discovery
from ctxscope.assembly.attributions import bill_of_session, describe
from ctxscope.assembly.options import Options
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, open_turn, report_output, takes_log
from ctxscope.cli.output import OutputFormat, OutputOptions, emit, print_plain
from ctxscope.cli.period import Scope, period_flags
from ctxscope.model.parse_amount import parse_amount
from ctxscope.report.blocks import Block, Paragraph, RenderOptions
from ctxscope.report.commands.cost import CostView, report
from ctxscope.report.json import build_cost
from ctxscope.report.render import csv

_CSV_COLUMNS = ("key", "cost", "tokens", "count")


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Show where the money went.")
@click.option(
    "--by",
    type=click.Choice([key.value for key in GroupKey], case_sensitive=False),
    metavar="KEY",
    help=f"List the rows of one grouping: {', '.join(GroupKey)}.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows as CSV.")
@click.option(
    "--compact-at", type=parse_amount, metavar="TOKENS", help="Price compacting at this size."
)
@click.option(
    "--cap-output", type=parse_amount, metavar="TOKENS", help="Price a cap on each tool's output."
)
@click.option("--without", metavar="NAME", help="Price doing without a file, server or skill.")
@click.option(
    "--fresh-after-idle",
    is_flag=True,
    help="Price a new session after each pause that outlasted the cache.",
)
@report_output
@takes_log
@period_flags
def command(
    ref: str | None,
    turn: int | None,
    options: Options,
    scope: Scope | None,
    output: OutputOptions,
    by: str | None,
    as_csv: bool,
    compact_at: int | None,
    cap_output: int | None,
    without: str | None,
    fresh_after_idle: bool,
) -> None:
    """Show what a session or a period cost, which parts caused it, and what would have saved most.

    A folder as REF stands for all the sessions of its project. Dollars are API prices.

    \b
    Examples:
      ctxscope cost demo
      ctxscope cost --since 7d
      ctxscope cost --all-projects --by command
      ctxscope cost demo --compact-at 100k
    """
    change = _one_change(compact_at, cap_output, without, fresh_after_idle)
    if as_csv and (output.format is not OutputFormat.TEXT or change):
        raise click.UsageError("--csv prints only the rows, so it takes no other format or what-if")
    if not scope and ref and os.path.isdir(folder := os.path.expanduser(ref)):
        scope = Scope(ALL_TIME, Path(folder))
    opened = None
    if scope:
        bill, warnings = scope.bill(options)
        name, empty = scope.name, scope.nothing_found(options)
    else:
        opened = open_turn(ref, turn, options)
        name = opened.require_log("A bill").agent
        bill, warnings = bill_of_session(opened, options)
        empty = "This log holds no usage, so it has no bill."

    key = GroupKey(by or GroupKey.KIND)
    what_if = bill.saving(change) if change else None
    if not bill.requests and (as_csv or output.format is OutputFormat.JSON):
        warnings.append(empty)
    if as_csv:
        rows = ((r["key"], r["cost"], r["tokens"], r["count"]) for r in build_cost.rows(bill, key))
        print_plain([csv.render(_CSV_COLUMNS, rows)], warnings)
        return

    def blocks(render_options: RenderOptions) -> Iterator[Block]:
        if not bill.requests:
            return iter([Paragraph(empty)])
        view = CostView(bill, name, discovery.short_refs, partial(describe, options=options))
        return report(view, key if by else None, what_if, render_options)

    emit(output, partial(build_cost.cost, bill, key, what_if), blocks, warnings, opened)


def _one_change(
    compact_at: int | None, cap_output: int | None, without: str | None, fresh_after_idle: bool
) -> Change | None:
    sized = ((Lever.COMPACT_AT, compact_at), (Lever.CAP_OUTPUT, cap_output))
    changes = [Change(lever, tokens) for lever, tokens in sized if tokens is not None]
    if any(change.tokens < 1 for change in changes):
        raise click.UsageError("a size is at least one token")
    changes += [Change(Lever.WITHOUT, name=without)] if without is not None else []
    changes += [Change(Lever.FRESH_AFTER_IDLE)] if fresh_after_idle else []
    if changes[1:]:
        raise click.UsageError(
            "choose one what-if, since their savings overlap and cannot be added"
        )
    return changes[0] if changes else None
