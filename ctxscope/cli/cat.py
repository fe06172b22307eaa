"""`ctxscope cat`."""

from collections.abc import Sequence

import click

from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened
from ctxscope.cli import output
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, json_option, source
from ctxscope.report.json import build
from ctxscope.report.masking import mask, mask_json


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Print a turn's document itself.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "request", "template"], case_sensitive=False),
    default="text",
    help="Readable text, the provider's request body, or the chat template of --tokenizer.",
)
@click.option("--redact", is_flag=True, help="Mask home folders and key-like strings.")
@json_option
@source
def command(opened: Opened, options: Options, format_: str, redact: bool, as_json: bool) -> None:
    """Print everything the model received on one turn, in order.

    \b
    Examples:
      ctxscope cat demo@3 | less
      ctxscope cat --redact > context.txt
      ctxscope cat --format request | jq '.tools[].name'
      ctxscope cat --format template --tokenizer HuggingFaceTB/SmolLM2-135M-Instruct
    """
    session, turn = opened.session, opened.turn or -1
    if format_ == "request":
        _print_json(session.request(turn), session.warnings, redact)
        return
    if format_ == "template":
        from ctxscope.cli.cat_template import print_template

        print_template(session, turn, redact, as_json)
        return
    document = session.document(turn)
    if as_json:
        whole = build.with_envelope(build.show(document, with_text=True), document.warnings)
        _print_json(whole, document.warnings, redact)
        return
    from ctxscope.report import transcript

    texts = transcript.render_document(document)
    output.print_plain(map(mask, texts) if redact else texts, document.warnings)


def _print_json(value: object, warnings: Sequence[str], redact: bool) -> None:
    output.print_raw_json(mask_json(value) if redact else value, warnings)
