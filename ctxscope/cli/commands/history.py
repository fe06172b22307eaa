"""This module wires up `ctxscope history`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import agents_in_use
from ctxscope.budgets.history import startup_history
from ctxscope.cli.options import overrides, report_output
from ctxscope.cli.output import OutputOptions, emit
from ctxscope.cli.path_arguments import UserPath
from ctxscope.cli.period import moment
from ctxscope.cli.project_config import options_by_agent
from ctxscope.model.errors import CtxscopeError
from ctxscope.report.blocks import Paragraph
from ctxscope.report.commands.history import report
from ctxscope.report.json import build_repo
from ctxscope.workspace import git
from ctxscope.workspace.commits import first_parent_commits
from ctxscope.workspace.git_objects import Objects

_SHALLOW = "this is a shallow clone, so older commits are left out; run `git fetch --unshallow`"


@click.command(short_help="Chart the start-up tokens over git history.")
@click.argument(
    "directory", type=UserPath(exists=True, file_okay=False, path_type=Path), default="."
)
@click.option(
    "--since", callback=moment, metavar="WHEN", help="Start at this time: 90d, or a date."
)
@click.option("--rev", "revision", metavar="REV", default="HEAD", help="End at this git revision.")
@report_output
@overrides
def command(
    directory: Path, since: float | None, revision: str, options: Options, output: OutputOptions
) -> None:
    """Chart what the repository puts into every request, and name the commits behind the jumps.

    This covers each agent that the repository is set up for, and reads only what git holds.

    \b
    Examples:
      ctxscope history
      ctxscope history --since 90d --agent codex
    """
    directory = directory.resolve()
    options = replace(options, project_only=True, is_gate=True)
    tree = replace(options, revision=revision).tree_around(directory)
    commits = first_parent_commits(tree.root, revision, since)
    warnings = [_SHALLOW] if git.is_shallow(tree.root) else []
    if not commits:
        nothing = "No commit was made in that period."
        emit(output, lambda: build_repo.history([]), lambda _: [Paragraph(nothing, public=True)])
        return
    if not tree.is_folder(directory):
        raise CtxscopeError(f"{revision} has no file in {directory}")
    objects = Objects(tree.root)
    each = options_by_agent(directory, options, agents_in_use(tree))
    agents = [startup_history(objects, directory, commits, chosen) for chosen in each]
    warnings += (warning for agent in agents for warning in agent.warnings)
    emit(output, partial(build_repo.history, agents), partial(report, agents, commits), warnings)
