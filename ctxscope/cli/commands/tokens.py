"""This module wires up `ctxscope tokens`."""

import codecs
import os

import click

from ctxscope.agents.registry import DEFAULT_MODEL
from ctxscope.cli.options import json_output, model_option, tokenizer_option
from ctxscope.cli.output import OutputOptions, emit
from ctxscope.cli.path_arguments import UserPath, matching
from ctxscope.model.errors import CtxscopeError
from ctxscope.report.commands import tokens
from ctxscope.report.json import build
from ctxscope.tokens.count_files import STANDARD_INPUT, count_files
from ctxscope.tokens.tokenizers.select import choose

_LONGEST_READ = 128_000_000


@click.command("tokens", short_help="Count the tokens of any file.")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=UserPath(readable=False))
@model_option
@tokenizer_option
@click.option("--split", is_flag=True, help="Show the text cut into its tokens.")
@json_output
def command(
    files: tuple[str, ...],
    model: str | None,
    tokenizer: str | None,
    split: bool,
    output: OutputOptions,
) -> None:
    """Count the tokens of files or standard input.

    With no FILE, or with "-", this reads standard input. Counts leave out the few tokens that a
    provider adds around a message, and every line ending is read as a line feed.

    \b
    Examples:
      ctxscope tokens CLAUDE.md docs/*.md
      echo "Je fiabilise la prod" | ctxscope tokens --split --model claude-sonnet-4-5
    """
    chosen = choose(model or DEFAULT_MODEL, tokenizer)
    paths = [path for pattern in files for path in matching(pattern)]
    texts = ((path, _read(path)) for path in paths or [STANDARD_INPUT])
    result = count_files(texts, chosen, split=split)
    emit(
        output,
        lambda: build.tokens(result, [*tokens.notes(result)]),
        lambda _: tokens.report(result),
        result.caveats,
    )


def _read(path: str) -> str:
    name = tokens.source_name(path)
    if path != STANDARD_INPUT and os.path.isdir(path):
        raise CtxscopeError(f"{name} is a folder. Name the files in it.")
    try:
        with click.open_file(path, "rb") as stream:
            content: bytes = stream.read(_LONGEST_READ + 1)
    except OSError as error:
        raise CtxscopeError(f"Cannot read {name}: {error.strerror}.") from error
    is_whole = len(content) <= _LONGEST_READ
    text = _decoded(content, name, is_whole)
    if not is_whole:
        raise CtxscopeError(f"{name} has over {_LONGEST_READ:,} bytes. Count it in pieces.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(content: bytes, name: str, is_whole: bool) -> str:
    """Windows PowerShell's `>` writes UTF-16, with a byte-order mark."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "UTF-16" if is_wide else "UTF-8"
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(content, is_whole)
    except UnicodeDecodeError as error:
        text = content[: error.start].decode(encoding, "replace") + "\0"
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise CtxscopeError(f"{name} is not {encoding} text (line {line}).")
    return text.removeprefix("\ufeff")
