"""This module wires up `ctxscope statusline`."""

import os
import sys
from collections.abc import Sequence

import click

from ctxscope.assembly.options import Options
from ctxscope.assembly.saved_status import status_of_ref
from ctxscope.cli import hook_input
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.report.commands import statusline
from ctxscope.report.commands.statusline import SEGMENTS


@click.command(short_help="Print one line for your agent's status bar.")
@click.argument("ref", required=False)
@click.option(
    "--segments",
    default=",".join(SEGMENTS),
    metavar="NAMES",
    help=f"Print only these, in this order: {', '.join(SEGMENTS)}.",
)
def command(ref: str | None, segments: str) -> None:
    """Print how full the window is, what fills it, and what a pause or a compaction would cost.

    Your agent runs this with its JSON on standard input. Add this to its settings:

    \b
      "statusLine": {"type": "command", "command": "ctxscope statusline"}

    \b
    Examples:
      ctxscope statusline demo
      ctxscope statusline demo --segments cache,rules
    """
    try:
        names = _segment_names(segments)
        line = _of_ref(ref, names) if ref else _of_event(names)
    except CtxscopeError as error:
        if ref:
            raise
        line = f"ctxscope: {one_line(str(error), 100)}"
    sys.stdout.buffer.write(f"{line}\n".encode())


def _segment_names(text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if not names or not set(names) <= set(SEGMENTS):
        raise CtxscopeError(f"--segments takes some of {','.join(SEGMENTS)}, and not {text!r}")
    return names


def _of_event(segments: Sequence[str]) -> str:
    event = hook_input.from_standard_input()
    if event.just_compacted:
        return _notice(statusline.JUST_COMPACTED, segments)
    if not os.path.exists(event.log) or not os.path.getsize(event.log):  # noqa: PTH202
        return _notice(statusline.NO_TURN, segments)
    return _of_ref(event.log, segments, event.window)


def _of_ref(ref: str, segments: Sequence[str], window: int | None = None) -> str:
    status = status_of_ref(ref, Options(window=window, sizes_only=True))
    return statusline.line(status, segments) if status else _notice(statusline.NO_TURN, segments)


def _notice(text: str, segments: Sequence[str]) -> str:
    """A notice stands in for the `context` segment."""
    return text if "context" in segments else ""
