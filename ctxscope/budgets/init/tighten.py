"""This module sets a limit a little above today's size, and lowers limits that have room."""

import codecs
import math
from typing import NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from ctxscope.assembly.options import Options
from ctxscope.budgets.budget import BudgetEntry, budget_entries
from ctxscope.budgets.check import repo_check
from ctxscope.budgets.on_repo import RepoCheck
from ctxscope.config.keys import REPO_SIZES, Budget
from ctxscope.config.line_numbers import value_at
from ctxscope.config.load import ConfigFile
from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError

_ROOM = 0.1
_LEAST_ROOM = 50
_FOR_NOTHING_YET = 1000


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


def largest_size(check: RepoCheck, entry: BudgetEntry) -> tuple[int, Basis]:
    verdict = max(check.verdicts(entry), key=lambda candidate: candidate.actual or 0)
    return int(verdict.actual or 0), verdict.basis or Basis.COUNTED


def tighten(file: ConfigFile, flags: Options) -> list[LimitSetting]:
    """Return every limit that was looked at, lowered or not."""
    check = repo_check(file, flags)
    settings = []
    try:
        document = tomlkit.parse(file.text)
    except TOMLKitError as error:
        raise CtxscopeError(f"cannot rewrite {file.name}: {error}") from None
    for entry in budget_entries(file):
        budget = entry.budget
        if budget.measure not in REPO_SIZES or not (budget.max or budget.warn):
            continue
        size, basis = largest_size(check, entry)
        for key, (old, new) in _lowered(budget, size).items():
            settings.append(LimitSetting(budget.name or budget.measure, key, size, basis, old, new))
            if new < old:
                value_at(document, (*file.table, "budget", entry.index))[key] = new
    if any(setting.new != setting.old for setting in settings):
        save(file, document.as_string())
    return settings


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


def save(file: ConfigFile, text: str) -> None:
    """Keep the byte-order mark and the line endings that the file had."""
    if "\r\n" in file.text:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    try:
        has_mark = file.path.exists() and file.path.read_bytes().startswith(codecs.BOM_UTF8)
        file.path.write_bytes(text.encode("utf-8-sig" if has_mark else "utf-8", "replace"))
    except OSError as error:
        raise CtxscopeError(f"cannot write {file.path}: {error.strerror}") from None
