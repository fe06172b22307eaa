"""The `ctxscope` command finds the subcommand, and turns errors into exit codes."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import printable

BAD_INPUT = 2
INTERRUPTED = 130
COMMANDS = (
    "show",
    "turns",
    "cost",
    "diff",
    "prompts",
    "compaction",
    "dilution",
    "trace",
    "advise",
    "check",
    "init",
    "history",
    "mcp",
    "report",
    "handoff",
    "cat",
    "sessions",
    "tokens",
    "hook",
    "statusline",
    "doctor",
)
_NAMED_LIKE_FOLDERS = ("prompts", "cost", "doctor", "history", "mcp", "report")
"""An earlier release took these words as the name of a folder."""
_DEFAULT_COMMAND = "no_command"
_ALLOCATIONS_BETWEEN_COLLECTIONS = 700_000


class Commands(click.Group):
    """This imports a command when it is called, and takes anything else as a reference."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in COMMANDS:
            if args[0] in _NAMED_LIKE_FOLDERS and not ctx.resilient_parsing:
                _point_to_a_folder(args[0])
            return super().resolve_command(ctx, args)
        if not ctx.resilient_parsing and not os.path.exists(args[0]):
            if args[0] == "help":
                return self._help(ctx, args[1:])
            _refuse_a_misspelt_command(args[0])
        return "", _load(_DEFAULT_COMMAND), args

    def _help(self, ctx: click.Context, topic: list[str]) -> tuple[str, click.Command, list[str]]:
        if not topic or topic[0] not in COMMANDS:
            click.echo(ctx.get_help())
            ctx.exit()
        return topic[0], _load(topic[0]), ["--help"]

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from ctxscope.cli.options import complete_reference

        offered = super().shell_complete(ctx, incomplete) + complete_reference(incomplete)
        return offered or [CompletionItem(incomplete, type="file")]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CtxscopeError as error:
            click.echo(f"ctxscope: {printable(str(error))}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


def _point_to_a_folder(name: str) -> None:
    if os.path.isdir(name):
        click.echo(f"ctxscope: running `{name}`; for the folder, write ./{name}", err=True)


def _refuse_a_misspelt_command(word: str) -> None:
    from difflib import get_close_matches

    if near := get_close_matches(word.lower(), COMMANDS, 1, 0.75):
        raise CtxscopeError(f"there is no command {word!r}; did you mean `ctxscope {near[0]}`?")


def _load(name: str) -> click.Command:
    command: click.Command = import_module(f"ctxscope.cli.commands.{name}").command
    return command


@click.group(
    cls=Commands,
    invoke_without_command=True,
    subcommand_metavar="[REF | COMMAND]",
    context_settings={
        "help_option_names": ["-h", "--help"],
        "ignore_unknown_options": True,
        "max_content_width": 100,
    },
)
@click.version_option(package_name="ctxscope", message="%(package)s %(version)s")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """See the exact context that a coding agent sent to its model, and what each part costs.

    With no command, ctxscope opens its full-screen view. In a pipe it prints `show` instead.
    REF names what to look at: a log file, a directory, or a session id, of which a unique start or
    end is enough. Add @TURN to choose a turn, which is one request to the model. Without REF, you
    get the last turn of this project's latest session.

    \b
    Examples:
      ctxscope               this project's latest session
      ctxscope demo          a scripted session to look around in
      ctxscope show 3f2a@12  turn 12 of one session
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(_load(_DEFAULT_COMMAND))


def main() -> None:
    from ctxscope.cli import stdio

    stdio.prepare()
    # A log's index is many small objects with no cycles, which the collector would keep walking.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        # Windows does not say which arguments were quoted, so click would expand text too.
        cli(prog_name="ctxscope", windows_expand_args=False)
    except (OSError, MemoryError, SystemExit) as error:
        if stdio.is_closed_pipe(error):
            stdio.drop_output()
            sys.exit(stdio.CLOSED_PIPE)
        if isinstance(error, SystemExit):
            raise
        cause = stdio.explain(error) if isinstance(error, OSError) else "out of memory"
        stdio.drop_output()
        click.echo(f"ctxscope: {printable(cause)}", err=True)
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # Spares the exit a walk through all that is about to go anyway.
