"""`ctxscope show`."""

from functools import partial

import click

from ctxscope.analysis.parts import find_parts
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened
from ctxscope.cli import output
from ctxscope.cli.flags import Format, formats
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, source
from ctxscope.model.vocabulary import INSTRUCTION_KINDS
from ctxscope.report import fields


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="A turn's parts and their shares.")
@click.option("--part", "name", metavar="NAME", help="Open one part, by path, label, id or kind.")
@click.option("--text", "with_text", is_flag=True, help="Add the text of the parts.")
@formats
@source
def command(
    opened: Opened, options: Options, name: str | None, with_text: bool, format_: Format
) -> None:
    """Show what fills the window on one turn: each kind's share, and the largest parts.

    \b
    Examples:
      ctxscope show
      ctxscope show demo@12 --part CLAUDE.md
    """
    as_json = format_ is Format.JSON
    if format_ is Format.MARKDOWN:
        _print_markdown(opened, name, with_text)
    elif name is None:
        print_document(opened, as_json=as_json, with_text=with_text)
    else:
        _print_parts(opened, name, as_json, with_text)


def print_document(opened: Opened, *, as_json: bool, with_text: bool = False) -> None:
    document = opened.session.document(opened.turn or -1)
    if as_json:
        output.print_json(fields.document(document, with_text), document.warnings)
        return
    from ctxscope.report import show, transcript

    turns = opened.session.turns
    report = show.render(
        document,
        output.width(),
        colour=output.has_colour(),
        title=opened.session.title,
        notes=opened.notes,
        compactions=sum(turns[each - 1].compacted for each in opened.session.branch(document.turn)),
    )
    output.print_text(report, document.warnings)
    if with_text:
        output.print_plain(["\n", *transcript.render(document.parts)])


def _print_markdown(opened: Opened, name: str | None, with_text: bool) -> None:
    if with_text:
        raise click.UsageError("--markdown holds no conversation text; `cat --redact` prints it")
    from ctxscope.report import show

    document = opened.session.document(opened.turn or -1)
    report = (
        partial(show.summary, document)
        if name is None
        else partial(show.parts_summary, document, find_parts(document, name))
    )
    output.print_report(report, Format.MARKDOWN, document.warnings)


def _print_parts(opened: Opened, name: str, as_json: bool, with_text: bool) -> None:
    session = opened.session
    document = session.document(opened.turn or -1)
    parts = find_parts(document, name)
    outlines = {
        p.id: session.sections(p, document.turn) for p in parts if p.kind in INSTRUCTION_KINDS
    }
    if as_json:
        chosen = [fields.opened_part(part, outlines.get(part.id), with_text) for part in parts]
        output.print_json({**fields.document(document, False), "parts": chosen}, document.warnings)
        return
    from ctxscope.report import part_view, transcript

    output.print_text(
        part_view.render(document, parts, outlines, output.width()), document.warnings
    )
    if with_text or (len(parts) == 1 and not outlines):
        output.print_plain(["\n", *transcript.render(parts)])
