"""This module wires up `ctxscope [REF]`."""

import sys
import threading
from contextlib import suppress

import click

from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.cli.commands.show import print_document
from ctxscope.cli.options import (
    TAKES_NEGATIVE_TURNS,
    json_output,
    open_turn,
    takes_reference,
)
from ctxscope.cli.output import OutputFormat, OutputOptions
from ctxscope.cli.progress import PROGRESS

_UNNOTICED_SECONDS = 0.3


class _NamelessContext(click.Context):
    @property
    def command_path(self) -> str:
        return super().command_path.rstrip()


class _DefaultCommand(click.Command):
    context_class = _NamelessContext


@click.command(cls=_DefaultCommand, context_settings=TAKES_NEGATIVE_TURNS)
@json_output
@takes_reference
def command(ref: str | None, turn: int | None, options: Options, output: OutputOptions) -> None:
    """Open a session in the full-screen view."""
    if output.format is OutputFormat.JSON or not (sys.stdout.isatty() and sys.stdin.isatty()):
        print_document(open_turn(ref, turn, options), output, with_text=False)
        return
    from concurrent.futures import Future

    opening: Future[OpenedSession] = Future()

    def open_it() -> None:
        try:
            opened = open_turn(ref, turn, options)
            opened.session.number(opened.turn)
            opening.set_result(opened.as_it_stands())
        except Exception as error:
            opening.set_exception(error)

    # A daemon, so that quitting does not wait for a long log.
    threading.Thread(target=open_it, daemon=True).start()
    from ctxscope.tui.app import run

    with suppress(TimeoutError):  # Most mistakes are named before the screen is taken.
        opening.result(_UNNOTICED_SECONDS)
    run(opening, options, PROGRESS.hand_over)
