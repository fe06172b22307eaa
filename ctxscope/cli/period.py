"""This module declares the flags that choose a period and its projects."""

import os
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ctxscope.analysis.cost.period import ALL_TIME, Period, parse_moment
from ctxscope.assembly import discovery
from ctxscope.assembly.options import Options
from ctxscope.cli.options import Command

if TYPE_CHECKING:
    from ctxscope.analysis.cost.bill import ItemisedBill


class Scope(NamedTuple):
    period: Period
    directory: Path | None
    """This is None for every project."""

    @property
    def name(self) -> str:
        project = discovery.Project(self.directory).root.name if self.directory else "All projects"
        return f"{project}, {self._times}" if self._times else project

    @property
    def _times(self) -> str:
        ends = zip(Period._fields, self.period, ALL_TIME, strict=True)
        return " ".join(f"{word} {_local(end)}" for word, end, never in ends if end != never)

    def bill(self, options: Options) -> tuple["ItemisedBill", list[str]]:
        from ctxscope.assembly.attributions import bill_of_period

        return bill_of_period(self.directory, self.period, options)

    def nothing_found(self, options: Options) -> str:
        where = (
            f"of {discovery.Project(self.directory).root}" if self.directory else "of any project"
        )
        hint = " Try --all-projects." if self.directory else ""
        return (
            f"No session {where} made a request{' ' * bool(self._times)}{self._times}. "
            f"ctxscope looked in {discovery.searched(options.agent)}.{hint}"
        )


def _local(moment: float) -> str:
    return datetime.fromtimestamp(max(moment, 86_400)).strftime("%Y-%m-%d %H:%M")


def moment(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else parse_moment(text, is_end=param.name == "until")
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def period_flags(command: Command) -> Command:
    """Pass `scope`, which is None unless a flag is given. This goes below `takes_log`."""

    @click.option(
        "--since",
        callback=moment,
        metavar="WHEN",
        help="Cover this project's sessions from this time on: 7d, 12h or a date, in local time.",
    )
    @click.option(
        "--until", callback=moment, metavar="WHEN", help="Stop at this time. A date is included."
    )
    @click.option("--all-projects", is_flag=True, help="Cover the sessions of every project.")
    @wraps(command)
    def with_scope(
        since: float | None, until: float | None, all_projects: bool, **given: Any
    ) -> None:
        if since is None and until is None and not all_projects:
            return command(scope=None, **given)
        period = Period(
            ALL_TIME.since if since is None else since, ALL_TIME.until if until is None else until
        )
        if period.since >= period.until:
            raise click.UsageError("--since must come before --until")
        folder = os.path.expanduser(given["ref"] or ".")
        if (
            not os.path.isdir(folder)
            or given["turn"] is not None
            or (given["ref"] and all_projects)
        ):
            raise click.UsageError(
                "a period covers a project's folder or --all-projects, and not a session or a turn"
            )
        if given["options"].shapes_a_repo_view:
            raise click.UsageError("a period covers logs, so it takes no flags of a repo view")
        return command(scope=Scope(period, None if all_projects else Path(folder)), **given)

    return with_scope
