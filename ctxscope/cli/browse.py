"""`ctxscope [REF]`."""

import sys

import click

from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened
from ctxscope.cli import show
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, json_option, source
from ctxscope.cli.progress import PROGRESS


class _Nameless(click.Context):
    @property
    def command_path(self) -> str:
        return super().command_path.rstrip()


class _Default(click.Command):
    context_class = _Nameless


@click.command(cls=_Default, context_settings=TAKES_NEGATIVE_TURNS)
@json_option
@source
def command(opened: Opened, options: Options, as_json: bool) -> None:
    """Open a session in the full-screen view."""
    if as_json or not (sys.stdout.isatty() and sys.stdin.isatty()):
        show.print_document(opened, as_json=as_json)
        return
    opened.session.number(-1)  # A log with no turn is refused before the screen is taken.
    from ctxscope.tui.app import run

    run(opened, options, PROGRESS.hand_over)
