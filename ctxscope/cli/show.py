"""`ctxscope show`."""

from functools import partial
from pathlib import Path

import click

from ctxscope.analysis.parts import find_parts
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo_view import open_for_every_agent
from ctxscope.assembly.sources import Opened
from ctxscope.cli import output
from ctxscope.cli.flags import Format, all_option, formats
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, open_turn, reference, wants_every_agent
from ctxscope.model.vocabulary import INSTRUCTION_KINDS
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="A turn's parts and their shares.")
@click.option("--part", "name", metavar="NAME", help="Open one part, by path, label, id or kind.")
@click.option("--text", "with_text", is_flag=True, help="Add the text of the parts.")
@all_option
@formats
@reference
def command(
    ref: str | None,
    turn: int | None,
    options: Options,
    name: str | None,
    with_text: bool,
    unfold: bool,
    format_: Format,
) -> None:
    """Show what fills the window on one turn: each kind's share, and the largest parts.

    \b
    Examples:
      ctxscope show
      ctxscope show demo@12 --part CLAUDE.md
      ctxscope show . --read db/schema.sql
      ctxscope show --agent all
    """
    if wants_every_agent():
        _print_every_agent(Path(ref or "."), options, with_text, unfold, format_)
        return
    opened = open_turn(ref, turn, options)
    as_json = format_ is Format.JSON
    if format_ is Format.MARKDOWN:
        _print_markdown(opened, name, with_text, unfold)
    elif name is None:
        print_document(opened, as_json=as_json, with_text=with_text, unfold=unfold)
    else:
        _print_parts(opened, name, as_json, with_text)


def print_document(
    opened: Opened, *, as_json: bool, with_text: bool = False, unfold: bool = False
) -> None:
    document = opened.session.document(opened.turn or -1)
    if as_json:
        output.print_json(build.show(document, with_text=with_text), document.warnings)
        return
    from ctxscope.report import show

    report = show.render(
        document,
        output.width(),
        colour=output.has_colour(),
        title=opened.session.title,
        notes=opened.notes,
        compactions=opened.session.compactions(document.turn),
        unfold=unfold,
    )
    output.print_text(report, document.warnings)
    if with_text:
        from ctxscope.report import transcript

        output.print_plain(["\n", *transcript.render(document.parts)])


def _print_every_agent(
    directory: Path, options: Options, with_text: bool, unfold: bool, format_: Format
) -> None:
    documents = [view.document() for view in open_for_every_agent(directory, options)]
    warnings = [f"{each.agent}: {warning}" for each in documents for warning in each.warnings]
    if format_ is Format.JSON:
        output.print_json(build.show_all_agents(documents, with_text=with_text), warnings)
        return
    from ctxscope.report import setups

    output.print_report(partial(setups.side_by_side, documents), format_, warnings, unfold=unfold)


def _print_markdown(opened: Opened, name: str | None, with_text: bool, unfold: bool) -> None:
    if with_text:
        raise click.UsageError("--markdown holds no conversation text; `cat --redact` prints it")
    from ctxscope.report import show

    document = opened.session.document(opened.turn or -1)
    report = (
        partial(show.summary, document)
        if name is None
        else partial(show.parts_summary, document, find_parts(document, name))
    )
    output.print_report(report, Format.MARKDOWN, document.warnings, unfold=unfold)


def _print_parts(opened: Opened, name: str, as_json: bool, with_text: bool) -> None:
    session = opened.session
    document = session.document(opened.turn or -1)
    parts = find_parts(document, name)
    outlines = {
        p.id: session.sections(p, document.turn) for p in parts if p.kind in INSTRUCTION_KINDS
    }
    if as_json:
        chosen = build.show_parts(document, parts, outlines, with_text=with_text)
        output.print_json(chosen, document.warnings)
        return
    from ctxscope.report import part_view, transcript

    output.print_text(
        part_view.render(document, parts, outlines, output.width()), document.warnings
    )
    if with_text or (len(parts) == 1 and not outlines):
        output.print_plain(["\n", *transcript.render(parts)])
