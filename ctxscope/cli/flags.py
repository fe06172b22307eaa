"""The flags that the reports share."""

from collections.abc import Callable
from enum import Enum, auto
from functools import wraps
from typing import Any

import click

from ctxscope.cli.options import json_option


class Format(Enum):
    TEXT = auto()
    JSON = auto()
    MARKDOWN = auto()


pin_option = click.option(
    "--pin",
    "pins",
    multiple=True,
    metavar="TEXT",
    help="Follow this sentence as a directive too. Repeatable.",
)
all_option = click.option("--all", "unfold", is_flag=True, help="List what the report folds.")


def formats(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--json` and `--markdown`, and passes the choice as `format_`."""

    @json_option
    @click.option("--markdown", is_flag=True, help="Print Markdown to share, with secrets masked.")
    @wraps(command)
    def with_format(as_json: bool, markdown: bool, **given: Any) -> None:
        if as_json and markdown:
            raise click.UsageError("choose one of --json and --markdown")
        chosen = Format.JSON if as_json else Format.MARKDOWN if markdown else Format.TEXT
        command(format_=chosen, **given)

    return with_format
