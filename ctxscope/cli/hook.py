"""`ctxscope hook`."""

import sys

import click

from ctxscope.analysis.carried import hook_text, standing_words
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened, open_ref
from ctxscope.cli import events, output
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, Reference
from ctxscope.model.text import printable

_LIMIT = 4_000
"""Characters. An agent replaces a much longer hook output by a preview."""


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="Carry your rules over a compaction."
)
@click.argument("ref", type=Reference(), required=False)
@click.option(
    "--preview", is_flag=True, help="Show what would be sent for REF, or the latest session."
)
def command(ref: str | None, preview: bool) -> None:
    """Put the rules that you typed back into the window after a compaction.

    Your agent runs this as its SessionStart hook, and it never fails. In its settings:

    \b
      "hooks": {"SessionStart": [{"matcher": "compact",
        "hooks": [{"type": "command", "command": "ctxscope hook"}]}]}

    \b
    Example:
      ctxscope hook --preview demo
    """
    if preview:
        text = _carried(open_ref(ref, Options()))
        output.print_plain([text], [] if text else ["nothing to carry: you typed no standing rule"])
        return
    try:
        event = events.from_standard_input()
        if event.wants_context:
            # The agent reads UTF-8, whatever the locale that it started this process in.
            sys.stdout.buffer.write(_carried(open_ref(event.log, Options())).encode())
    except Exception as error:  # Whatever went wrong, the agent must go on.
        output.warn([f"nothing was carried over: {error}"])


def _carried(opened: Opened) -> str:
    segments = opened.require_log("The hook").segments(opened.turn or -1)
    text = hook_text(standing_words(segments), _LIMIT)
    return printable(text) + "\n" * bool(text)
