"""This module wires up `ctxscope tokens`."""

import click

from ctxscope.agents.registry import DEFAULT_MODEL
from ctxscope.cli.options import json_output, model_option, tokenizer_option
from ctxscope.cli.output import OutputOptions, emit
from ctxscope.model.errors import CtxscopeError
from ctxscope.report.commands import tokens
from ctxscope.report.json import build
from ctxscope.tokens.count_files import STANDARD_INPUT, count_files
from ctxscope.tokens.tokenizers.select import choose

_LONGEST_READ = 128_000_000


@click.command("tokens", short_help="Count the tokens of any file.")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(readable=False))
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
    texts = ((path, _read(path)) for path in files or [STANDARD_INPUT])
    result = count_files(texts, chosen, split=split)
    emit(
        output,
        lambda: build.tokens(result, [*tokens.notes(result)]),
        lambda _: tokens.report(result),
        result.caveats,
    )


def _read(path: str) -> str:
    name = tokens.source_name(path)
    try:
        with click.open_file(path, encoding="utf-8-sig") as stream:
            text: str = stream.read(_LONGEST_READ + 1)
    except IsADirectoryError as error:
        raise CtxscopeError(f"{name} is a folder. Name the files in it.") from error
    except OSError as error:
        raise CtxscopeError(f"Cannot read {name}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise _not_text(name, error.object.count(b"\n", 0, error.start)) from error
    if "\0" in text:
        raise _not_text(name, text.count("\n", 0, text.index("\0")))
    if len(text) > _LONGEST_READ:
        raise CtxscopeError(f"{name} has over {_LONGEST_READ:,} characters. Count it in pieces.")
    return text


def _not_text(name: str, lines_before: int) -> CtxscopeError:
    return CtxscopeError(f"{name} is not UTF-8 text (line {lines_before + 1}).")
