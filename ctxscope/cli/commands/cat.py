"""This module wires up `ctxscope cat`."""

import sys
from collections.abc import Sequence

import click

from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, json_flag, opens_reference
from ctxscope.cli.output import print_json, print_plain, print_styled, warn
from ctxscope.report.json import build
from ctxscope.report.masking import mask, mask_json


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Print the whole text of a turn.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "request", "template"], case_sensitive=False),
    default="text",
    help="Print readable text, the provider's request body, or the string that the chat template "
    "of --tokenizer makes.",
)
@click.option("--redact", is_flag=True, help="Mask home folders and strings that look like keys.")
@json_flag
@opens_reference
def command(
    opened: OpenedSession, options: Options, format_: str, redact: bool, as_json: bool
) -> None:
    """Print everything that the model received on one turn, in order.

    \b
    Examples:
      ctxscope cat demo@3 | less
      ctxscope cat --redact > context.txt
      ctxscope cat --format request | jq '.tools[].name'
      ctxscope cat --format template --tokenizer HuggingFaceTB/SmolLM2-135M-Instruct
    """
    if format_ == "request":
        _print_json(opened.session.request(opened.turn), opened.session.warnings, redact)
        return
    if format_ == "template":
        _print_template(opened, redact, as_json)
        return
    document = opened.document()
    if as_json:
        fields = build.with_envelope(build.show(document, with_text=True), document.warnings)
        _print_json(fields, document.warnings, redact)
        return
    from ctxscope.report.commands.cat import render_document

    texts = render_document(document)
    print_plain(map(mask, texts) if redact else texts, document.warnings)


def _print_json(value: object, warnings: Sequence[str], redact: bool) -> None:
    print_json(mask_json(value) if redact else value, warnings)


def _print_template(opened: OpenedSession, redact: bool, as_json: bool) -> None:
    from ctxscope.assembly.chat_template import apply_chat_template
    from ctxscope.report.commands import cat_template

    prompt = apply_chat_template(opened.session, opened.turn)
    hide = mask if redact else str
    warnings = [*map(hide, (*opened.session.warnings, *cat_template.warnings(prompt)))]
    pieces = list(cat_template.pieces(prompt, hide))
    if as_json:
        source = hide(prompt.document.source)
        tokenizer = hide(prompt.document.tokenizer)
        fields = build.cat_template(prompt, pieces, source, tokenizer)
        print_json(build.with_envelope(fields, warnings), warnings)
        return
    if sys.stdout.isatty():
        print_styled(cat_template.coloured(prompt, hide))
    else:
        print_plain(text for text, _ in pieces)
    print(hide(cat_template.summary(prompt)), file=sys.stderr)
    warn(warnings)
