"""This module wires up `ctxscope statusline`."""

import os
import sys

import click

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.cli import hook_input
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.report.commands import statusline


@click.command(short_help="Print one line for your agent's status bar.")
@click.argument("ref", required=False)
def command(ref: str | None) -> None:
    """Print window use, the largest kind and the room left before compaction, on one line.

    Your agent runs this with its JSON on standard input. Add this to its settings:

    \b
      "statusLine": {"type": "command", "command": "ctxscope statusline"}

    \b
    Example:
      ctxscope statusline demo
    """
    try:
        line = _of_ref(ref) if ref else _of_event()
    except CtxscopeError as error:
        if ref:
            raise
        line = f"ctxscope: {one_line(str(error), 100)}"
    sys.stdout.buffer.write(f"{line}\n".encode())


def _of_event() -> str:
    event = hook_input.from_standard_input()
    if event.just_compacted:
        return statusline.JUST_COMPACTED
    if not os.path.exists(event.log) or not os.path.getsize(event.log):  # noqa: PTH202
        return statusline.NO_TURN
    return _of_ref(event.log, event.window)


def _of_ref(ref: str, window: int | None = None) -> str:
    session, turn, _ = open_ref(ref, Options(window=window, sizes_only=True)).as_it_stands()
    return statusline.line(session.document(turn)) if session.has_turns else statusline.NO_TURN
