"""This module wires up `ctxscope show`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctxscope.analysis.parts import find_parts
from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.cli.options import (
    TAKES_NEGATIVE_TURNS,
    open_turn,
    report_output,
    takes_reference,
    wants_every_agent,
)
from ctxscope.cli.output import (
    OutputFormat,
    OutputOptions,
    emit,
    print_plain,
)
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import INSTRUCTION_KINDS
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Session
from ctxscope.report.commands.cat import render_parts
from ctxscope.report.commands.show import all_agents_report, parts_report, report
from ctxscope.report.json import build

if TYPE_CHECKING:
    from ctxscope.budgets.project import RepoShare


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Show what fills the context.")
@click.option(
    "--part", "name", metavar="NAME", help="Show only the parts with this path, label, id or kind."
)
@click.option("--text", "with_text", is_flag=True, help="Print the text of the parts too.")
@report_output
@takes_reference
def command(
    ref: str | None,
    turn: int | None,
    options: Options,
    name: str | None,
    with_text: bool,
    output: OutputOptions,
) -> None:
    """Show what fills the context on one turn: each kind's share, and the largest parts.

    Given a directory, this shows the repo view: the first request that a new session would send.

    \b
    Examples:
      ctxscope show
      ctxscope show demo@12 --part CLAUDE.md
      ctxscope show . --read db/schema.sql
      ctxscope show --agent all
    """
    if wants_every_agent():
        _print_every_agent(Path(ref or "."), options, output, with_text)
        return
    opened = open_turn(ref, turn, options)
    if with_text and output.format is OutputFormat.MARKDOWN:
        raise click.UsageError("--markdown holds no conversation text; `cat --redact` prints it")
    if name is None:
        print_document(opened, output, with_text=with_text)
    else:
        _print_parts(opened, name, output, with_text)


def print_document(opened: OpenedSession, output: OutputOptions, *, with_text: bool) -> None:
    session = opened.session
    document = opened.document()
    compactions = session.compactions(document.turn) + document.compacted_since
    warnings = list(document.warnings)
    try:
        share = _repo_share(session, document) if session.is_repo_view else None
    except CtxscopeError as error:  # Only this needs a list of all files, which git can refuse.
        share = None
        warnings.append(f"the repository's share is left out: {error}")
    emit(
        output,
        partial(build.show, document, share, with_text=with_text),
        partial(report, document, session.title, compactions, share),
        warnings,
        opened,
    )
    if with_text:
        _print_text(document.parts, output)


def _repo_share(session: Session, document: Document) -> "RepoShare":
    from ctxscope.assembly.repo.view import RepoView
    from ctxscope.budgets.project import DirectoryView

    assert isinstance(session, RepoView)
    return DirectoryView(session, document).share()


def _print_parts(opened: OpenedSession, name: str, output: OutputOptions, with_text: bool) -> None:
    document = opened.document()
    parts = find_parts(document, name)
    files = (part for part in parts if part.kind in INSTRUCTION_KINDS)
    sections = {part.id: opened.session.sections(part, document.turn) for part in files}
    emit(
        output,
        partial(build.show_parts, document, parts, sections, with_text=with_text),
        partial(parts_report, document, parts, sections),
        document.warnings,
        opened,
    )
    if with_text or (len(parts) == 1 and not sections):
        _print_text(parts, output)


def _print_every_agent(
    directory: Path, options: Options, output: OutputOptions, with_text: bool
) -> None:
    from ctxscope.assembly.repo.view import open_for_every_agent

    documents = [view.document() for view in open_for_every_agent(directory, options)]
    emit(
        output,
        partial(build.show_all_agents, documents, with_text=with_text),
        partial(all_agents_report, documents),
        [f"{view.agent}: {warning}" for view in documents for warning in view.warnings],
    )


def _print_text(parts: Sequence[Part], output: OutputOptions) -> None:
    if output.format is OutputFormat.TEXT:
        print_plain(["\n", *render_parts(parts)])
