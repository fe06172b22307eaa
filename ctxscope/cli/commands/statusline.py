"""This module wires up `ctxscope statusline`."""

import click

from ctxscope.cli import status_line
from ctxscope.report.commands.statusline import SEGMENTS


@click.command(short_help="Print one line for your agent's status bar.")
@click.argument("ref", required=False)
@click.option(
    "--segments",
    default=status_line.EVERY_SEGMENT,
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
    if ref:
        status_line.print_for_ref(ref, segments)
    else:
        status_line.print_for_agent(segments)
