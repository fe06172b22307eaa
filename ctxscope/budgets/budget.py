"""This module ties a budget to its place in the config, and judges a figure by its limits."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ctxscope.agents.planning import Assumptions
from ctxscope.assembly.options import Options
from ctxscope.budgets.verdicts import Breach, LimitKind, Status, Verdict
from ctxscope.config.keys import ON_REPO, Budget, CountingKeys
from ctxscope.config.load import ConfigFile, FileLine
from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers import select
from ctxscope.workspace.paths import git_root

CONTRIBUTORS_NAMED = 3


@dataclass(frozen=True, slots=True)
class BudgetEntry:
    file: ConfigFile
    index: int

    @property
    def budget(self) -> Budget:
        return self.file.config.budget[self.index]

    def place(self, key: str) -> FileLine:
        return self.file.place("budget", self.index, key)

    def error(self, key: str, problem: str) -> CtxscopeError:
        return self.file.error(("budget", self.index, key), problem)

    def verdict(self, status: Status, **fields: Any) -> Verdict:
        measure = self.budget.measure
        name = self.budget.name or measure.value
        return Verdict(budget=self.index, name=name, measure=measure, status=status, **fields)

    def skipped(self, why: str) -> Verdict:
        return self.verdict(Status.SKIPPED, remark=why)

    def options(self, flags: Options, agent_of_log: str | None = None) -> Options:
        return options_for(self.file, flags, agent_of_log, self.index)


def with_config(flags: Options, file: ConfigFile, *, counts_plugins: bool = True) -> Options:
    """Add what a config says of every repo view."""
    top, home = file.config, file.path.parent
    snapshot = top.mcp_snapshot and os.path.relpath(home / top.mcp_snapshot, git_root(home) or home)
    return replace(
        flags,
        assumptions=Assumptions(top.approve_imports, top.plugins or counts_plugins),
        mcp_snapshot=Path(snapshot).as_posix() if snapshot else None,
    )


def options_for(
    file: ConfigFile, flags: Options, agent_of_log: str | None = None, budget: int | None = None
) -> Options:
    """Flags win, then the budget's keys, then the top level's unless it is for another agent."""
    top = file.config
    own = CountingKeys() if budget is None else file.config.budget[budget]
    agent = agent_of_log or own.agent or flags.agent or top.agent
    inherits = agent == top.agent or not (top.agent or own.agent)
    tokenizer = flags.tokenizer and _available(flags.tokenizer)
    if not tokenizer and own.tokenizer and budget is not None:
        tokenizer = _pinned(file, own.tokenizer, "budget", budget)
    elif not tokenizer and top.tokenizer and inherits:
        tokenizer = _pinned(file, top.tokenizer)
    named_model = own.model or (top.model if inherits else None)
    model = flags.model or (None if agent_of_log else named_model)
    return replace(flags, agent=agent, model=model, tokenizer=tokenizer)


def agent_options(file: ConfigFile, flags: Options, agent: str) -> Options:
    """Count for an agent as its first budget does, or else as the top level says."""
    for at, budget in enumerate(file.config.budget):
        if budget.measure in ON_REPO and (budget.agent or file.config.agent) == agent:
            return options_for(file, replace(flags, agent=agent), budget=at)
    return options_for(file, replace(flags, agent=agent))


def _pinned(file: ConfigFile, name: str, *table: str | int) -> str:
    beside = file.path.parent / name
    is_file = name.lower() not in select.NAMES and os.path.exists(beside)
    try:
        return _available(str(beside) if is_file else name, may_download=False)
    except CtxscopeError as error:
        raise file.error((*table, "tokenizer"), str(error)) from None


def budget_entries(file: ConfigFile) -> list[BudgetEntry]:
    return [BudgetEntry(file, index) for index in range(len(file.config.budget))]


def _available(name: str, *, may_download: bool = True) -> str:
    """Other commands fall back on an estimate. A gate would then hold other figures."""
    tokenizer = select.by_name(name, may_download=may_download)
    if tokenizer.basis is Basis.ESTIMATED and tokenizer.name in select.CLAUDE_NAMES:
        raise CtxscopeError(f"the tokenizer {name} is unavailable. {tokenizer.caveats[0]}")
    return name


def judge(
    entry: BudgetEntry,
    actual: float,
    *,
    base: float | None = None,
    is_new: bool = False,
    window: int = 0,
    **fields: Any,
) -> Verdict:
    """`base` is the figure at the base, and `is_new` says that there was nothing to measure."""
    shown = entry.budget.max or entry.budget.warn
    breaches = (*_size(entry, actual, base, window), *_growth(entry, actual, base, is_new))
    return entry.verdict(
        _status(breaches),
        actual=actual,
        limit=shown.of(window) if shown else None,
        base=base,
        breaches=breaches,
        **fields,
    )


def judge_presence(
    entry: BudgetEntry, is_there: bool, *, is_old: bool = False, **fields: Any
) -> Verdict:
    breaches = () if is_there else (Breach(LimitKind.TEXT, entry.place("text"), is_old=is_old),)
    return entry.verdict(_status(breaches), breaches=breaches, **fields)


def _size(entry: BudgetEntry, actual: float, base: float | None, window: int) -> Iterator[Breach]:
    for limit_kind, limit in (
        (LimitKind.MAX, entry.budget.max),
        (LimitKind.WARN, entry.budget.warn),
    ):
        if limit and actual > (most := limit.of(window)):
            is_old = base is not None and actual <= base
            yield Breach(limit_kind, entry.place(limit_kind), most, actual - most, is_old)
            return


def _growth(
    entry: BudgetEntry, actual: float, base: float | None, is_new: bool
) -> Iterator[Breach]:
    limit = entry.budget.max_growth
    # A new file has no size to take a percentage of, but all of it is growth in tokens.
    if limit and (base is not None or (is_new and not limit.is_percent)):
        most = limit.of(base or 0)
        grown = actual - (base or 0)
        if grown > most:
            yield Breach(LimitKind.MAX_GROWTH, entry.place("max_growth"), most, grown - most)


def _status(breaches: Sequence[Breach]) -> Status:
    if any(breach.limit_kind is not LimitKind.WARN and not breach.is_old for breach in breaches):
        return Status.FAIL
    return Status.WARN if breaches else Status.PASS
