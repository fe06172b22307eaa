"""This module wires up `ctxscope diff`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctxscope.analysis.diff import compare
from ctxscope.assembly import references
from ctxscope.assembly.diff_sources import DocumentPair, open_pair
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
from ctxscope.model.errors import CtxscopeError
from ctxscope.report.commands.diff import report
from ctxscope.report.json import build, build_repo

if TYPE_CHECKING:
    from ctxscope.budgets.review import Review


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
    review = None
    if base is None:
        pair = open_pair(_on_turn(a, turn), b, options)
    elif b or turn:
        raise click.UsageError("--base takes one directory at most")
    else:
        pair, review = _compare_with_base(Path(a or "."), base, options)
    diff = compare(pair.a, pair.b, pair.session)
    warnings = list(dict.fromkeys([*(() if base else pair.a.warnings), *pair.b.warnings]))
    files = build_repo.file_changes(review.files) if review else None
    emit(output, partial(build.diff, diff, files), partial(report, diff, review), warnings, pair)


def _compare_with_base(folder: Path, base: str, flags: Options) -> tuple[DocumentPair, "Review"]:
    """This reads and counts as `check` does. What git ignores is at neither revision."""
    from ctxscope.assembly.repo.view import agents_in_use
    from ctxscope.budgets.changes import compare_revisions
    from ctxscope.budgets.project import ProjectViews
    from ctxscope.budgets.review import Review
    from ctxscope.cli.project_config import options_by_agent

    if not folder.is_dir():
        raise CtxscopeError(f"--base compares repo views, and {folder} is not a directory")
    flags, directory = replace(flags, project_only=True, is_gate=True), folder.resolve()
    project, earlier = (
        ProjectViews(f.tree_around(directory)) for f in (flags, replace(flags, revision=base))
    )
    start = project.relative(directory)
    used = [
        project.start(start, flags).document.agent,
        *agents_in_use(project.tree),
        *agents_in_use(earlier.tree),
    ]
    each = options_by_agent(directory, flags, used)
    project.starts.clear()  # The view above was made without the config.
    review = Review([compare_revisions(project, earlier, start, options) for options in each])
    before, after = (views.start(start, each[0]).document for views in (earlier, project))
    name = f"{folder} at {flags.revision}" if flags.revision else str(folder)
    pair = DocumentPair(
        replace(before, source=f"{folder} at {base}"), replace(after, source=name), None
    )
    return pair, review


def _on_turn(ref: str | None, turn: int | None) -> str | None:
    if turn is None:
        return ref
    source, named = references.parse(ref)
    if named not in (None, turn):
        raise click.UsageError(f"{ref} and --turn {turn} name different turns")
    return f"{source or ''}@{turn}"
