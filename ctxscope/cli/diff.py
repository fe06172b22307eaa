"""`ctxscope diff`."""

import click

from ctxscope.analysis.comparison import compare
from ctxscope.assembly import references
from ctxscope.assembly.options import Options
from ctxscope.assembly.pairs import open_edit, open_pair
from ctxscope.cli import output
from ctxscope.cli.flags import Format, all_option, formats
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, Reference, overrides, repo_flags
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="What differs between two turns.")
@click.argument("a", type=Reference(), required=False)
@click.argument("b", type=Reference(), required=False)
@click.option("--turn", type=int, metavar="N", help="A's turn; from the end when negative.")
@click.option("--base", metavar="REV", help="That revision's repo view against the work tree's.")
@all_option
@formats
@overrides
@repo_flags
def command(
    a: str | None,
    b: str | None,
    turn: int | None,
    base: str | None,
    options: Options,
    unfold: bool,
    format_: Format,
) -> None:
    """Compare two documents: parts added, removed, changed and moved, and what the cache kept.

    With A alone, compares that turn with the one it grew from. A bare turn as B is in A's source.

    \b
    Examples:
      ctxscope diff                the last turn against its parent
      ctxscope diff demo@3 12      two turns of one session
      ctxscope diff 3f2a@1 91bc@1  how two sessions began
      ctxscope diff --base main    what your edits to instruction files cost
    """
    if base is not None and (b or turn):
        raise click.UsageError("--base takes one directory at most")
    pair = open_pair(_on_turn(a, turn), b, options) if base is None else open_edit(a, base, options)
    diff = compare(pair.a, pair.b, pair.session)
    warnings = list(dict.fromkeys([*(() if base else pair.a.warnings), *pair.b.warnings]))
    if format_ is Format.JSON:
        output.print_json(build.diff(diff), warnings)
        return
    from ctxscope.report import diff as report

    output.print_report(
        lambda view: report.render(diff, view), format_, warnings, unfold=unfold, notes=pair.notes
    )


def _on_turn(ref: str | None, turn: int | None) -> str | None:
    if turn is None:
        return ref
    source, named = references.parse(ref)
    if named not in (None, turn):
        raise click.UsageError(f"{ref} and --turn {turn} name different turns")
    return f"{source or ''}@{turn}"
