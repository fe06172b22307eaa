"""`ctxscope check`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctxscope.assembly import references
from ctxscope.assembly.options import Options
from ctxscope.cli import output
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, Reference, json_option, overrides
from ctxscope.model.errors import CtxscopeError
from ctxscope.report.json import build

if TYPE_CHECKING:
    from ctxscope.budgets.verdicts import Outcome

OVER_BUDGET = 1
_FORMATS = click.Choice(("text", "json", "github", "markdown"), case_sensitive=False)


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Hold the context to budgets.")
@click.argument("ref", type=Reference(), required=False)
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="Use this config.")
@click.option("--base", metavar="REV", help="Compare with the merge base of this revision.")
@click.option("--warn-only", is_flag=True, help="Report a failed budget as a warning.")
@click.option("--format", "format_", type=_FORMATS, help="How to print; text by default.")
@json_option
@click.option("--rev", "revision", metavar="REV", help="Check the files of this git revision.")
@click.option("--project-only", is_flag=True, help="With a directory: leave out ignored files.")
@overrides
def command(
    ref: str | None,
    config: Path | None,
    base: str | None,
    warn_only: bool,
    format_: str | None,
    as_json: bool,
    revision: str | None,
    project_only: bool,
    options: Options,
) -> None:
    """Check the budgets in ctxscope.toml. Exits 1 if one fails, and 2 if it cannot tell.

    With no REF, checks the config's directory as git sees it, so a laptop and CI agree.

    \b
    Examples:
      ctxscope check
      ctxscope check --base origin/main --format github
      ctxscope check session.jsonl
    """
    from ctxscope.budgets import checking

    if as_json and format_ not in (None, "json"):
        raise click.UsageError(f"--json and --format {format_} ask for different formats")
    flags = replace(options, revision=revision, project_only=project_only)
    outcome = _check(ref, config, base, flags)
    if warn_only:
        outcome = checking.warn_only(outcome)
    _print(outcome, "json" if as_json else format_)
    if not outcome.ok:
        raise click.exceptions.Exit(OVER_BUDGET)


def _check(ref: str | None, config: Path | None, base: str | None, flags: Options) -> "Outcome":
    from ctxscope.budgets import checking, config_file

    if not ref:
        return checking.check_repo(config_file.require(config, Path.cwd()), flags, None, base)
    source = references.parse(ref).source
    if source and source != references.DEMO and os.path.isdir(os.path.expanduser(source)):
        folder = Path(source).expanduser()
        file = config_file.require(config, Path.cwd(), folder.resolve())
        return checking.check_repo(file, flags, folder, base)
    if base is not None:
        raise CtxscopeError(f"--base compares repositories, and {ref} is not a directory")
    return checking.check_log(config_file.require(config, Path.cwd()), flags, ref)


def _print(outcome: "Outcome", format_: str | None) -> None:
    from ctxscope.report.budgets import github, summary, text
    from ctxscope.report.lines import Lines

    match format_:
        case "json":
            output.print_json(build.check(outcome), (*outcome.warnings, *outcome.remarks))
        case "github":
            output.print_plain(github.render(outcome), list(map(github.inert, outcome.warnings)))
        case "markdown":
            output.print_plain(summary.render(outcome), outcome.warnings)
        case _:
            output.print_text(Lines(text.render(outcome)), outcome.warnings)
