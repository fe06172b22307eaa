"""This module declares the arguments and flags that commands share."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from ctxscope.agents import registry
from ctxscope.assembly import discovery, references
from ctxscope.assembly.open import LAST_TURN, OpenedSession, open_ref
from ctxscope.assembly.options import Options
from ctxscope.cli.output import OutputFormat, OutputOptions, warn
from ctxscope.cli.path_arguments import UserPath, with_home
from ctxscope.cli.progress import PROGRESS
from ctxscope.cli.project_config import with_project_config
from ctxscope.model.parse_amount import parse_amount

EVERY_AGENT = "all"
_TAKE_EVERY_AGENT = ("show", "sessions", "init", "history", "mcp")

Command = Callable[..., None]

TAKES_NEGATIVE_TURNS = {"ignore_unknown_options": True}
"""This lets `-2` through as a reference. `Reference` then refuses a real unknown flag."""


class Reference(click.ParamType[str]):
    name = "ref"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        text = str(value)
        if text.startswith("-") and references.parse(text).source:
            flags = [flag for param in ctx.command.params for flag in param.opts] if ctx else []
            raise click.NoSuchOption(text.partition("=")[0], possibilities=flags, ctx=ctx)
        return with_home(text)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return complete_reference(incomplete) or [CompletionItem(incomplete, type="file")]


def complete_reference(start: str) -> list[CompletionItem]:
    """Return the demo and this project's session ids."""
    ids = [found.log.id for found in discovery.project_logs(Path.cwd(), None)]
    return [CompletionItem(ref) for ref in (references.DEMO, *ids) if ref.startswith(start)]


def _prices(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    """A model's name, before a colon, holds for the rest of its list."""
    prices = {}
    for listed in given:
        model = ""
        for key, _, dollars in (pair.partition("=") for pair in listed.split(",")):
            named, _, rate = key.rpartition(":")
            model = f"{named.strip()}:" if named else model
            try:
                prices[model + rate.strip().lower().replace("-", "_")] = float(dollars)
            except ValueError:
                raise click.BadParameter("write it as [MODEL:]input=3,output=15") from None
    return prices


class _AgentChoice(click.Choice[str]):
    """Help offers `all` only where the command takes it."""

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        takes_all = ctx.info_name in _TAKE_EVERY_AGENT
        return f"[{'|'.join(name for name in self.choices if takes_all or name != EVERY_AGENT)}]"


json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
pin_option = click.option(
    "--pin",
    "pins",
    multiple=True,
    metavar="TEXT",
    help="Follow this sentence as a rule too. You can give several.",
)
model_option = click.option("--model", metavar="NAME", help="Count and price tokens as this model.")
tokenizer_option = click.option(
    "--tokenizer",
    metavar="NAME",
    help="Count with claude-3.0, claude-4.7, claude-4.8, o200k_base, cl100k_base, a "
    "tokenizer.json or a Hugging Face model.",
)
_OVERRIDES = (
    click.option(
        "--agent",
        type=_AgentChoice(
            [*(agent.name for agent in registry.AGENTS), EVERY_AGENT], case_sensitive=False
        ),
        help="Look only at this agent.",
    ),
    model_option,
    click.option(
        "--window", type=parse_amount, metavar="TOKENS", help="Assume this window, such as 200k."
    ),
    tokenizer_option,
    click.option(
        "--price",
        "prices",
        multiple=True,
        callback=_prices,
        metavar="RATE=DOLLARS",
        help="Set the price of a million tokens, for every model or, after MODEL:, for one. "
        "RATE is input, output, cache_read, cache_write or cache_write_1h.",
    ),
    click.option(
        "--read-tool",
        "read_tools",
        multiple=True,
        metavar="NAME",
        help="For your own agent's requests, take this tool to read files.",
    ),
)


def json_output(command: Command) -> Command:
    """Add `--json`, and pass the choice as `output`."""

    @json_flag
    @wraps(command)
    def with_output(as_json: bool, **given: Any) -> None:
        command(output=OutputOptions(OutputFormat.JSON if as_json else OutputFormat.TEXT), **given)

    return with_output


def report_output(command: Command) -> Command:
    """Add `--all`, `--json` and `--markdown`, and pass the choices as `output`."""

    @click.option("--all", "show_all", is_flag=True, help="Show all rows, not just the first few.")
    @json_flag
    @click.option("--markdown", is_flag=True, help="Print Markdown to share, with secrets masked.")
    @wraps(command)
    def with_output(show_all: bool, as_json: bool, markdown: bool, **given: Any) -> None:
        if as_json and markdown:
            raise click.UsageError("choose one of --json and --markdown")
        chosen = OutputFormat.JSON if as_json else OutputFormat.TEXT
        command(
            output=OutputOptions(OutputFormat.MARKDOWN if markdown else chosen, show_all), **given
        )

    return with_output


def overrides(command: Command) -> Command:
    """Add the flags that make an `Options`, and pass it as `options`."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        keys = ("agent", "model", "window", "tokenizer", "read_tools")
        chosen = {key: given.pop(key) for key in keys}
        if chosen["agent"] == EVERY_AGENT:
            if click.get_current_context().info_name not in _TAKE_EVERY_AGENT:
                raise click.UsageError(
                    f"--agent {EVERY_AGENT} is only for {', '.join(_TAKE_EVERY_AGENT)}"
                )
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
    """Add the flags of a repo view to `options`. This goes below `overrides`."""

    @click.option(
        "--read",
        "reads",
        multiple=True,
        type=UserPath(),
        metavar="FILE",
        help="For a directory, add a read of this file and the rules that it triggers.",
    )
    @click.option("--prompt", metavar="TEXT", help="For a directory, add this first prompt.")
    @click.option(
        "--rev",
        "revision",
        metavar="REV",
        help="For a directory, use the files of this git revision.",
    )
    @click.option(
        "--project-only",
        is_flag=True,
        help="For a directory, leave out files that git ignores or that lie outside it.",
    )
    @wraps(command)
    def with_flags(options: Options, **given: Any) -> None:
        flags = {key: given.pop(key) for key in ("reads", "prompt", "revision", "project_only")}
        command(options=replace(options, **flags), **given)

    return with_flags


def takes_log(command: Command) -> Command:
    """Add REF, `--turn` and the overrides, and pass `ref`, `turn` and `options`."""
    turn = click.option(
        "--turn", type=int, metavar="N", help="Use this turn; 1 is the first and -1 the last."
    )
    ref = click.argument("ref", type=Reference(), required=False)
    return ref(turn(overrides(command)))


def takes_reference(command: Command) -> Command:
    """Act like `takes_log`, and add the flags of a repo view."""
    return takes_log(repo_flags(command))


def wants_every_agent() -> bool:
    return click.get_current_context().params.get("agent") == EVERY_AGENT


def opens_reference(command: Command) -> Command:
    """Act like `takes_reference`, but open the reference, and pass `opened` and `options`."""

    @takes_reference
    @wraps(command)
    def with_source(ref: str | None, turn: int | None, options: Options, **given: Any) -> None:
        command(opened=open_turn(ref, turn, options), options=options, **given)

    return with_source


def _open_with_config(ref: str | None, flags: Options) -> OpenedSession:
    """With no reference, only opening it tells whether there is a session or just the files."""
    options, warnings = with_project_config(ref, flags)
    opened = open_ref(ref, options)
    if not ref and opened.session.is_repo_view and not flags.shapes_a_repo_view:
        options, warnings = with_project_config(".", flags)
        opened = opened if options == flags else open_ref(ref, options)
    warn(warnings)
    return opened


def open_turn(ref: str | None, turn: int | None, options: Options) -> OpenedSession:
    opened = _open_with_config(ref, options)
    if turn is None:
        return opened
    if opened.turn not in (LAST_TURN, opened.session.number(turn)):
        raise click.UsageError(f"{ref} and --turn {turn} name different turns")
    return opened._replace(turn=opened.session.number(turn))
