"""This module wires up `ctxscope [REF]`."""

import sys

import click

from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.cli.commands.show import print_document
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, json_output, opens_reference
from ctxscope.cli.output import OutputFormat, OutputOptions
from ctxscope.cli.progress import PROGRESS


class _NamelessContext(click.Context):
    @property
    def command_path(self) -> str:
        return super().command_path.rstrip()


class _DefaultCommand(click.Command):
    context_class = _NamelessContext


@click.command(cls=_DefaultCommand, context_settings=TAKES_NEGATIVE_TURNS)
@json_output
@opens_reference
def command(opened: OpenedSession, options: Options, output: OutputOptions) -> None:
    """Open a session in the full-screen view."""
    if output.format is OutputFormat.JSON or not (sys.stdout.isatty() and sys.stdin.isatty()):
        print_document(opened, output, with_text=False)
        return
    opened.session.number(opened.turn)  # A log with no turn is refused before the screen is taken.

    from ctxscope.tui.app import run

    run(opened.as_it_stands(), options, PROGRESS.hand_over)
