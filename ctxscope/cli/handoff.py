"""`ctxscope handoff`."""

from pathlib import Path

import click

from ctxscope.analysis.handoff import gather
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened, is_log
from ctxscope.cli import output
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, json_option, source
from ctxscope.model.amounts import parse_amount
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import printable
from ctxscope.report import handoff
from ctxscope.report.json import build


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="A note to resume work from.")
@click.option(
    "-o", "--output", "file", type=click.Path(path_type=Path), metavar="FILE", help="Write it here."
)
@click.option(
    "--max-tokens",
    type=parse_amount,
    default="800",
    metavar="N",
    help="The most it may hold (800).",
)
@json_option
@source
def command(
    opened: Opened, options: Options, file: Path | None, max_tokens: int, as_json: bool
) -> None:
    """Write a short note that lets work resume in an empty window. No model is called.

    \b
    Examples:
      ctxscope handoff demo
      ctxscope handoff -o HANDOFF.md
    """
    session, turn = opened.require_log("A handoff"), opened.turn or -1
    tokenizer = session.tokenizer(turn)
    note = handoff.write(gather(session, turn), max_tokens, tokenizer.count)
    tokens, warnings = tokenizer.count(note.text), [*session.warnings, *tokenizer.caveats]
    if file:
        _save(file, note.text)
    if as_json:
        output.print_json(build.handoff(session.ref, note, tokens, tokenizer.basis), warnings)
    else:
        saved = f"Wrote {printable(str(file))}: {tokens:,} tokens, {tokenizer.basis}.\n"
        output.print_plain([saved if file else note.text], warnings)


def _save(file: Path, text: str) -> None:
    if is_log(file):
        raise CtxscopeError(f"{file} is a log, and ctxscope never changes one")
    try:
        file.write_text(text, "utf-8")
    except OSError as error:
        raise CtxscopeError(f"cannot write {file}: {error.strerror}") from None
