"""This module sets a limit a little above today's size, and lowers limits that have room."""

import math
from typing import NamedTuple

from ctxscope.analysis.advice.rules.setup_faults import DROPPING_RULES, issue_finding
from ctxscope.assembly.options import Options
from ctxscope.budgets.budget import BudgetEntry, budget_entries
from ctxscope.budgets.changes import new_faults, not_ignored
from ctxscope.budgets.check import repo_check
from ctxscope.budgets.init import config_text
from ctxscope.budgets.on_repo import RepoCheck
from ctxscope.config.keys import REPO_SIZES, Budget, Measure
from ctxscope.config.line_numbers import value_at
from ctxscope.config.load import ConfigFile
from ctxscope.model.basis import Basis
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.workspace import git
from ctxscope.workspace.paths import git_root

_ROOM = 0.1
_LEAST_ROOM = 50
_FOR_NOTHING_YET = 1000
_ALWAYS_FAULTS = (LoadIssueKind.BROKEN_IMPORT, LoadIssueKind.DEAD_GLOB)
"""Other kinds are often meant, so they count only if they are newer than the config."""


def limit_for(size: int) -> int:
    """Allow about a tenth more, in round figures."""
    if not size:
        return _FOR_NOTHING_YET
    roomy = size + max(size * _ROOM, _LEAST_ROOM)
    step = 10 if roomy < 1000 else 100
    return math.ceil(roomy / step) * step


class LimitSetting(NamedTuple):
    """A setting is one limit, with the size that it was set from."""

    name: str
    key: str
    size: int
    basis: Basis
    old: int | None
    new: int
    max_growth: int | None = None


class Tightened(NamedTuple):
    settings: list[LimitSetting]
    """These are all the limits that were looked at, lowered or not."""
    warnings: list[str]


def largest_size(check: RepoCheck, entry: BudgetEntry) -> tuple[int, Basis]:
    verdict = max(check.verdicts(entry), key=lambda candidate: candidate.actual or 0)
    return int(verdict.actual or 0), verdict.basis or Basis.COUNTED


def tighten(file: ConfigFile, flags: Options) -> Tightened:
    check = repo_check(file, flags, base=_last_commit(file))
    settings = []
    held: dict[str, list[str]] = {}
    document = config_text.parse(file)
    for entry in budget_entries(file):
        budget, name = entry.budget, entry.budget.name or entry.budget.measure
        if budget.measure not in REPO_SIZES or not (budget.max or budget.warn):
            continue
        size, basis = largest_size(check, entry)
        limits = _lowered(budget, size)
        has_room = any(new < old for old, new in limits.values())
        if has_room and (why := _reason_to_hold(check, entry, size)):
            held.setdefault(why, []).append(name)
            limits = {key: (old, old) for key, (old, _) in limits.items()}
        for key, (old, new) in limits.items():
            settings.append(LimitSetting(name, key, size, basis, old, new))
            if new < old:
                value_at(document, (*file.table, "budget", entry.index))[key] = new
    if any(setting.new != setting.old for setting in settings):
        config_text.save(file, document.as_string())
    warnings = [f"this did not lower {', '.join(names)}, {why}" for why, names in held.items()]
    if over := [each.name for each in settings if each.key == "max" and each.size > each.new]:
        warnings.append(f"this never raises a limit, and these are exceeded: {', '.join(over)}")
    return Tightened(settings, warnings)


def _last_commit(file: ConfigFile) -> str | None:
    root = git_root(file.path.parent)
    return git.last_commit(root, file.path.relative_to(root).as_posix()) if root else None


def _reason_to_hold(check: RepoCheck, entry: BudgetEntry, size: int) -> str | None:
    """A limit that was lowered to fit a fault would fail the repair."""
    for directory, start in check.starts(entry).items():
        earlier = check.at_base(entry, directory, start)
        new = new_faults(start, earlier) if earlier else start.faults
        suspects = (f for f in start.faults if f.cause in _ALWAYS_FAULTS or f in new)
        for fault in not_ignored(suspects, entry.file.ignores):
            if _can_shrink(fault, entry.budget):
                return (
                    f"since a fault may have caused the drop: {fault}. "
                    "Mend it, or name it under `ignore`."
                )
    return None if size else "since nothing is left to measure"


def _can_shrink(fault: LoadIssue, budget: Budget) -> bool:
    if fault.cause is LoadIssueKind.DEAD_GLOB:
        return budget.measure is not Measure.STARTUP
    return issue_finding(fault).rule in DROPPING_RULES


def _lowered(budget: Budget, size: int) -> dict[str, tuple[int, int]]:
    """`warn` keeps its proportion to `max`, but is never lowered so far as to warn today."""
    fitting = limit_for(size)
    limits = {}
    if budget.max:
        old = int(budget.max.amount)
        limits["max"] = (old, min(old, fitting))
    if budget.warn:
        old = int(budget.warn.amount)
        was, now = limits.get("max", (0, 0))
        wanted = max(old * now // was, size) if was else fitting
        limits["warn"] = (old, min(old, wanted))
    return limits
