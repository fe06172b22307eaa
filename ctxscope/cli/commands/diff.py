"""This module wires up `ctxscope diff`."""

from functools import partial

import click

from ctxscope.analysis.diff import compare
from ctxscope.assembly import references
from ctxscope.assembly.diff_sources import open_base_and_worktree, open_pair
from ctxscope.assembly.options import Options
from ctxscope.cli.options import (
    TAKES_NEGATIVE_TURNS,
    Reference,
    overrides,
    repo_flags,
    report_output,
)
from ctxscope.cli.output import (
    OutputOptions,
    emit,
)
from ctxscope.report.commands.diff import report
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Compare two turns or revisions.")
@click.argument("a", type=Reference(), required=False)
@click.argument("b", type=Reference(), required=False)
@click.option("--turn", type=int, metavar="N", help="Use this turn of A; -1 is the last.")
@click.option(
    "--base", metavar="REV", help="Compare the files at this git revision with the work tree's."
)
@report_output
@overrides
@repo_flags
def command(
    a: str | None,
    b: str | None,
    turn: int | None,
    base: str | None,
    options: Options,
    output: OutputOptions,
) -> None:
    """Show what was added, removed, changed or moved between two turns, and why the cache missed.

    With A alone, this compares that turn with the one before it. If B is only a number, it is a
    turn of A's session.

    \b
    Examples:
      ctxscope diff                the last turn against the one before
      ctxscope diff demo@3 12      two turns of one session
      ctxscope diff 3f2a@1 91bc@1  how two sessions began
      ctxscope diff --base main    what your edits to instruction files cost
    """
    if base is None:
        pair = open_pair(_on_turn(a, turn), b, options)
    elif b or turn:
        raise click.UsageError("--base takes one directory at most")
    else:
        pair = open_base_and_worktree(a, base, options)
    diff = compare(pair.a, pair.b, pair.session)
    warnings = list(dict.fromkeys([*(() if base else pair.a.warnings), *pair.b.warnings]))
    emit(output, partial(build.diff, diff), partial(report, diff), warnings, pair)


def _on_turn(ref: str | None, turn: int | None) -> str | None:
    if turn is None:
        return ref
    source, named = references.parse(ref)
    if named not in (None, turn):
        raise click.UsageError(f"{ref} and --turn {turn} name different turns")
    return f"{source or ''}@{turn}"
