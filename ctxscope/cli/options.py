"""The arguments and flags that commands share."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from ctxscope.agents import registry
from ctxscope.assembly import discovery, references
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened, open_ref
from ctxscope.cli.progress import PROGRESS
from ctxscope.model.amounts import parse_amount

EVERY_AGENT = "all"
_TAKE_EVERY_AGENT = ("show", "sessions")

Command = Callable[..., None]

TAKES_NEGATIVE_TURNS = {"ignore_unknown_options": True}
"""Lets `-2` through as a reference. `Reference` then refuses a real unknown flag."""


class Reference(click.ParamType[str]):
    name = "ref"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        text = str(value)
        if text.startswith("-") and references.parse(text).source:
            flags = [flag for each in ctx.command.params for flag in each.opts] if ctx else []
            raise click.NoSuchOption(text.partition("=")[0], possibilities=flags, ctx=ctx)
        return text

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return complete_reference(incomplete) or [CompletionItem(incomplete, type="file")]


def complete_reference(start: str) -> list[CompletionItem]:
    """The demo and this project's session ids."""
    ids = [found.log.id for found in discovery.project_logs(Path.cwd(), None)]
    return [CompletionItem(ref) for ref in (references.DEMO, *ids) if ref.startswith(start)]


def _prices(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    pairs = [pair.partition("=") for each in given for pair in each.split(",")]
    try:
        return {
            rate.strip().lower().replace("-", "_"): float(dollars) for rate, _, dollars in pairs
        }
    except ValueError:
        raise click.BadParameter("write it as input=3,output=15") from None


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
model_option = click.option("--model", metavar="NAME", help="Count and price as this model.")
tokenizer_option = click.option(
    "--tokenizer",
    metavar="NAME",
    help="claude-3.0, claude-4.7, claude-4.8, o200k_base, cl100k_base, a tokenizer.json or a "
    "Hugging Face name.",
)
_OVERRIDES = (
    click.option(
        "--agent",
        type=click.Choice(
            [*(agent.name for agent in registry.AGENTS), EVERY_AGENT], case_sensitive=False
        ),
        help="Look only at this agent. `show --agent all` sets their repo views side by side.",
    ),
    model_option,
    click.option(
        "--window", type=parse_amount, metavar="TOKENS", help="Window size, such as 200k."
    ),
    tokenizer_option,
    click.option(
        "--price",
        "prices",
        multiple=True,
        callback=_prices,
        metavar="RATE=DOLLARS",
        help="Price of a million tokens: input, output, cache_read, cache_write or cache_write_1h.",
    ),
)


def overrides(command: Command) -> Command:
    """Adds the flags that make an `Options`, and passes it as `options`."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        chosen = {key: given.pop(key) for key in ("agent", "model", "window", "tokenizer")}
        if chosen["agent"] == EVERY_AGENT:
            if click.get_current_context().info_name not in _TAKE_EVERY_AGENT:
                raise click.UsageError(f"--agent {EVERY_AGENT} is for `show` and `sessions`")
            chosen["agent"] = None
        options = Options(**chosen, prices=given.pop("prices") or {}, progress=PROGRESS)
        try:
            command(options=options, **given)
        finally:
            PROGRESS.clear()

    for option in reversed(_OVERRIDES):
        option(with_options)
    return with_options


def repo_flags(command: Command) -> Command:
    """Goes below `overrides`, and adds the flags of a repo view to its `options`."""

    @click.option(
        "--read",
        "reads",
        multiple=True,
        type=click.Path(),
        metavar="FILE",
        help="Repo view: add a read of this file, and the rules it triggers.",
    )
    @click.option("--prompt", metavar="TEXT", help="Repo view: add this prompt.")
    @click.option("--rev", "revision", metavar="REV", help="Repo view: of this git revision.")
    @click.option(
        "--project-only",
        is_flag=True,
        help="Repo view: leave out git-ignored files and all outside the repository.",
    )
    @wraps(command)
    def with_flags(options: Options, **given: Any) -> None:
        flags = {key: given.pop(key) for key in ("reads", "prompt", "revision", "project_only")}
        command(options=replace(options, **flags), **given)

    return with_flags


def reference(command: Command) -> Command:
    """Adds REF, `--turn` and the overrides, and passes `ref`, `turn` and `options`."""
    turn = click.option(
        "--turn", type=int, metavar="N", help="From 1, or from the end when negative."
    )
    ref = click.argument("ref", type=Reference(), required=False)
    return ref(turn(overrides(repo_flags(command))))


def wants_every_agent() -> bool:
    return click.get_current_context().params.get("agent") == EVERY_AGENT


def source(command: Command) -> Command:
    """Like `reference`, but opens the reference, and passes `opened` and `options`."""

    @reference
    @wraps(command)
    def with_source(ref: str | None, turn: int | None, options: Options, **given: Any) -> None:
        command(opened=open_turn(ref, turn, options), options=options, **given)

    return with_source


def open_turn(ref: str | None, turn: int | None, options: Options) -> Opened:
    opened = open_ref(ref, options)
    if turn is None:
        return opened
    if opened.turn not in (None, opened.session.number(turn)):
        raise click.UsageError(f"{ref} and --turn {turn} name different turns")
    return opened._replace(turn=opened.session.number(turn))
