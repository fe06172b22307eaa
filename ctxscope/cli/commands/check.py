"""This module wires up `ctxscope check`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctxscope.assembly import references
from ctxscope.assembly.options import Options
from ctxscope.cli.options import TAKES_NEGATIVE_TURNS, Reference, json_flag, overrides
from ctxscope.cli.output import OutputFormat, OutputOptions, emit, print_plain
from ctxscope.cli.path_arguments import UserPath
from ctxscope.model.errors import CtxscopeError
from ctxscope.report.json import build_repo

if TYPE_CHECKING:
    from ctxscope.budgets.verdicts import CheckResult


OVER_BUDGET = 1
_FORMATS = click.Choice(("text", "json", "github", "markdown"), case_sensitive=False)


@click.command(context_settings=TAKES_NEGATIVE_TURNS, short_help="Check token budgets.")
@click.argument("ref", type=Reference(), required=False)
@click.option(
    "--config",
    type=UserPath(path_type=Path),
    metavar="FILE",
    help="Read the budgets from this file.",
)
@click.option("--base", metavar="REV", help="Compare with the merge base of this revision.")
@click.option("--warn-only", is_flag=True, help="Report a failed budget as a warning.")
@click.option(
    "--format", "format_", type=_FORMATS, help="Print in this format. The default is text."
)
@json_flag
@click.option("--rev", "revision", metavar="REV", help="Check the files of this git revision.")
@click.option(
    "--project-only", is_flag=True, help="For a directory, leave out files that git ignores."
)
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
    """Check the token budgets in ctxscope.toml.

    The exit code is 1 if a budget fails, and 2 if ctxscope cannot tell. With no REF, this checks
    the config's directory as git sees it, so your machine and CI agree.

    \b
    Examples:
      ctxscope check
      ctxscope check --base origin/main --format github
      ctxscope check session.jsonl
    """
    from ctxscope.budgets import check

    if as_json and format_ not in (None, "json"):
        raise click.UsageError(f"--json and --format {format_} ask for different formats")
    flags = replace(options, revision=revision, project_only=project_only)
    result = _check(ref, config, base, flags)
    if warn_only:
        result = check.warn_only(result)
    _print(result, "json" if as_json else format_ or "text")
    if not result.ok:
        raise click.exceptions.Exit(OVER_BUDGET)


def _check(ref: str | None, config: Path | None, base: str | None, flags: Options) -> "CheckResult":
    from ctxscope.budgets import check
    from ctxscope.config import load

    if not ref:
        return check.check_repo(load.require_config(config, Path.cwd()), flags, None, base)
    source = references.parse(ref).source
    if source and source != references.DEMO and os.path.isdir(os.path.expanduser(source)):
        folder = Path(source).expanduser()
        file = load.require_config(config, Path.cwd(), folder.resolve())
        return check.check_repo(file, flags, folder, base)
    if base is not None:
        raise CtxscopeError(f"--base compares repositories, and {ref} is not a directory")
    return check.check_log(load.require_config(config, Path.cwd()), flags, ref)


def _print(result: "CheckResult", format_: str) -> None:
    from ctxscope.report.commands.check import report
    from ctxscope.report.render import github

    if result.is_unaffected and format_ != "json":
        result = replace(result, warnings=())
    if format_ == "github":
        print_plain(github.render(result), list(map(github.escape_line, result.warnings)))
        return
    output = OutputOptions(OutputFormat[format_.upper()])
    # JSON has no field for the remarks, so they join its warnings.
    remarks = result.remarks if output.format is OutputFormat.JSON else ()
    emit(
        output,
        lambda: build_repo.check(result),
        lambda _: report(result),
        result.warnings + remarks,
    )
