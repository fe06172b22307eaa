"""This module wires up `ctxscope handoff`."""

from pathlib import Path

import click

from ctxscope.analysis.handoff import gather
from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.assembly.save import save
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, json_flag, opens_reference
from ctxscope.cli.output import print_json, print_plain
from ctxscope.cli.path_arguments import UserPath
from ctxscope.model.parse_amount import parse_amount
from ctxscope.model.text import printable
from ctxscope.report.commands import handoff
from ctxscope.report.json import build


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="Write a note to resume work from."
)
@click.option(
    "-o",
    "--output",
    "file",
    type=UserPath(path_type=Path),
    metavar="FILE",
    help="Write the note to this file.",
)
@click.option(
    "--max-tokens",
    type=parse_amount,
    default="800",
    metavar="N",
    help="Keep the note within this many tokens. The default is 800.",
)
@json_flag
@opens_reference
def command(
    opened: OpenedSession, options: Options, file: Path | None, max_tokens: int, as_json: bool
) -> None:
    """Write a short note that lets a new session resume the work. No model is called.

    \b
    Examples:
      ctxscope handoff demo
      ctxscope handoff -o HANDOFF.md
    """
    session = opened.require_log("A handoff")
    turn = opened.turn
    tokenizer = session.tokenizer(turn)
    note = handoff.write(gather(session, turn), max_tokens, tokenizer.count)
    tokens = tokenizer.count(note.text)
    warnings = [*session.warnings, *tokenizer.caveats]
    if file:
        save(file, note.text)
    if as_json:
        fields = build.handoff(session.ref, note, tokens, tokenizer.basis)
        print_json(build.with_envelope(fields, warnings), warnings)
    else:
        saved = f"Wrote {printable(str(file))}: {tokens:,} tokens, {tokenizer.basis}.\n"
        print_plain([saved if file else note.text], warnings)
