"""`ctxscope tokens`: count files or standard input."""

import click

from ctxscope.agents.registry import DEFAULT_MODEL
from ctxscope.cli.options import json_option, model_option, tokenizer_option
from ctxscope.cli.output import print_json, print_text
from ctxscope.model.errors import CtxscopeError
from ctxscope.report import tokens as report
from ctxscope.report.json import build
from ctxscope.tokens.choice import choose
from ctxscope.tokens.tally import STANDARD_INPUT, tally

_LONGEST_READ = 128_000_000


@click.command("tokens")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(readable=False))
@model_option
@tokenizer_option
@click.option("--split", is_flag=True, help="Show the text cut into its tokens.")
@json_option
def command(
    files: tuple[str, ...], model: str | None, tokenizer: str | None, split: bool, as_json: bool
) -> None:
    """Count the tokens of files or standard input.

    Reads standard input when there is no FILE, or for "-". Counts leave out message framing, and
    every line end is read as a line feed.

    \b
    Examples:
      ctxscope tokens CLAUDE.md docs/*.md
      echo "Je fiabilise la prod" | ctxscope tokens --split --model claude-sonnet-4-5
    """
    chosen = choose(model or DEFAULT_MODEL, tokenizer)
    texts = ((path, _read(path)) for path in files or [STANDARD_INPUT])
    result = tally(texts, chosen, split=split)
    if as_json:
        print_json(build.tokens(result, [*report.notes(result)]), result.caveats)
    else:
        print_text(report.TallyView(result), result.caveats)


def _read(path: str) -> str:
    name = report.source_name(path)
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
