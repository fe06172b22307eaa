"""This module wires up `ctxscope hook`."""

import sys

import click

from ctxscope.analysis.directives.typed_by_user import hook_text, typed_directives
from ctxscope.assembly.open import OpenedSession, open_ref
from ctxscope.assembly.options import Options
from ctxscope.cli import hook_input, output
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, Reference
from ctxscope.model.text import printable

_LIMIT = 4_000
"""This is in characters. An agent replaces a much longer hook output with a preview."""


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="Send your rules again after a compaction."
)
@click.argument("ref", type=Reference(), required=False)
@click.option(
    "--preview", is_flag=True, help="Print what would be sent for REF or the latest session."
)
def command(ref: str | None, preview: bool) -> None:
    """Put the rules that you typed back into the context after a compaction.

    Your agent runs this as its SessionStart hook, and it never fails. Add this to its settings:

    \b
      "hooks": {"SessionStart": [{"matcher": "compact",
        "hooks": [{"type": "command", "command": "ctxscope hook"}]}]}

    \b
    Example:
      ctxscope hook --preview demo
    """
    if preview:
        text = _carried(open_ref(ref, Options()))
        output.print_plain(
            [text], [] if text else ["nothing would be sent: no typed rule was found"]
        )
        return
    try:
        event = hook_input.from_standard_input()
        if event.wants_context:
            # The agent reads UTF-8, whatever the locale that it started this process in.
            sys.stdout.buffer.write(_carried(open_ref(event.log, Options())).encode())
    except Exception as error:  # Whatever went wrong, the agent must go on.
        output.warn([f"nothing was carried over: {error}"])


def _carried(opened: OpenedSession) -> str:
    segments = opened.require_log("The hook").segments(opened.turn)
    text = hook_text(typed_directives(segments), _LIMIT)
    return f"{printable(text)}\n" if text else ""
