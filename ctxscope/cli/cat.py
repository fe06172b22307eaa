"""`ctxscope cat`."""

import click

from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened
from ctxscope.cli import output
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, json_option, source
from ctxscope.report import fields


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Print a turn's document itself.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "request"], case_sensitive=False),
    default="text",
    help="Readable text, or the provider's request body.",
)
@json_option
@source
def command(opened: Opened, options: Options, format_: str, as_json: bool) -> None:
    """Print everything the model received on one turn, in order.

    \b
    Examples:
      ctxscope cat demo@3 | less
      ctxscope cat --format request | jq '.tools[].name'
    """
    session, turn = opened.session, opened.turn or -1
    if format_ == "request":
        output.print_raw_json(session.request(turn), session.warnings)
        return
    document = session.document(turn)
    if as_json:
        output.print_json(fields.document(document, with_text=True), document.warnings)
        return
    from ctxscope.report import transcript

    output.print_plain(transcript.render_document(document), document.warnings)
