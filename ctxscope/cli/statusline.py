"""`ctxscope statusline`."""

import os
import sys

import click

from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import open_ref
from ctxscope.cli import events
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.report import status


@click.command(short_help="One line for your agent's status bar.")
@click.argument("ref", required=False)
def command(ref: str | None) -> None:
    """Print window use, the largest kind and the room left before compaction, on one line.

    Your agent runs this with its JSON on standard input. In its settings:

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
    event = events.from_standard_input()
    if event.is_emptied:
        return status.JUST_COMPACTED
    if not os.path.exists(event.log) or not os.path.getsize(event.log):  # noqa: PTH202
        return status.NO_TURN
    return _of_ref(event.log, event.window)


def _of_ref(ref: str, window: int | None = None) -> str:
    session, turn, _ = open_ref(ref, Options(window=window, sizes_only=True))
    return status.line(session.document(turn or -1)) if session.has_turns else status.NO_TURN
