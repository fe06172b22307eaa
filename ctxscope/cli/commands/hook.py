"""This module wires up `ctxscope hook`."""

import sys

import click

from ctxscope.analysis.prompts.carry import carried_text
from ctxscope.analysis.prompts.typed import typed_prompts
from ctxscope.assembly.open import OpenedSession, open_ref
from ctxscope.assembly.options import Options
from ctxscope.cli import hook_input, output
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, Reference


@click.command(
    context_settings=TAKES_NEGATIVE_TURNS, short_help="Send your messages again after a compaction."
)
@click.argument("ref", type=Reference(), required=False)
@click.option(
    "--preview", is_flag=True, help="Print what would be sent for REF or the latest session."
)
def command(ref: str | None, preview: bool) -> None:
    """Put the messages that you typed back into the context after a compaction.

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
            [text], [] if text else ["nothing would be sent: the log holds no typed message"]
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
    session = opened.require_log("The hook")
    return carried_text(typed_prompts(session, session.segments(opened.turn, only_typed=True)))
