"""A budget together with its place in the config, and the options it is measured with."""

import os
from dataclasses import dataclass, replace
from typing import Any

from ctxscope.assembly.options import Options
from ctxscope.budgets.config import Budget, Counting
from ctxscope.budgets.config_file import ConfigFile
from ctxscope.budgets.verdicts import Place, Status, Verdict
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.vocabulary import Basis
from ctxscope.tokens import choice


@dataclass(frozen=True, slots=True)
class Entry:
    file: ConfigFile
    index: int

    @property
    def budget(self) -> Budget:
        return self.file.config.budget[self.index]

    def place(self, key: str) -> Place:
        return self.file.place("budget", self.index, key)

    def error(self, key: str, problem: str) -> CtxscopeError:
        return self.file.error(("budget", self.index, key), problem)

    def verdict(self, status: Status, **facts: Any) -> Verdict:
        measure = self.budget.measure
        name = self.budget.name or measure.value
        return Verdict(budget=self.index, name=name, measure=measure, status=status, **facts)

    def skipped(self, why: str) -> Verdict:
        return self.verdict(Status.SKIPPED, remark=why)

    def options(self, flags: Options, agent_of_log: str | None = None) -> Options:
        return options_for(self.file, flags, agent_of_log, self.index)


def options_for(
    file: ConfigFile, flags: Options, agent_of_log: str | None = None, budget: int | None = None
) -> Options:
    """Flags, then the budget's keys, then the top level's unless it is for another agent."""
    top, own = file.config, Counting() if budget is None else file.config.budget[budget]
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


def _pinned(file: ConfigFile, name: str, *table: str | int) -> str:
    beside = file.path.parent / name
    is_file = name.lower() not in choice.NAMES and os.path.exists(beside)
    try:
        return _available(str(beside) if is_file else name, may_download=False)
    except CtxscopeError as error:
        raise file.error((*table, "tokenizer"), str(error)) from None


def entries(file: ConfigFile) -> list[Entry]:
    return [Entry(file, index) for index in range(len(file.config.budget))]


def _available(name: str, *, may_download: bool = True) -> str:
    """Other commands fall back on an estimate. A gate would then hold other figures."""
    tokenizer = choice.by_name(name, may_download=may_download)
    if tokenizer.basis is Basis.ESTIMATED and tokenizer.name in choice.CLAUDE_NAMES:
        raise CtxscopeError(f"the tokenizer {name} is unavailable. {tokenizer.caveats[0]}")
    return name
