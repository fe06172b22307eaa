"""This module finds what a change to the config lets through that the base's did not."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import tomli

from ctxscope.config.keys import Budget, Config
from ctxscope.config.limits import Limit
from ctxscope.config.load import ConfigFile, FileLine, config_from_text
from ctxscope.model.errors import CtxscopeError
from ctxscope.workspace.tree import Tree

Setting = float | str | None

_LIMITS = ("max", "warn", "max_growth")
_SCOPES = {"directories": "from", "paths": "paths", "kinds": "kinds", "text": "text"}
_COUNTING = ("agent", "model", "tokenizer")
_SWITCHES = ("plugins", "mcp_snapshot", "approve_imports")
_WAYS_TO_PAIR: tuple[Callable[[Budget], object], ...] = (
    lambda budget: budget.model_dump_json(exclude=set(_LIMITS)),
    lambda budget: budget.model_dump_json(exclude={*_LIMITS, "name"}),
    lambda budget: (budget.name, budget.measure, budget.agent),
    lambda budget: (budget.name, budget.measure),
)


class LimitChange(NamedTuple):
    name: str
    """This is the budget's name, or `config` for a key at the top level."""
    key: str
    before: Setting
    after: Setting
    place: FileLine


def config_at(file: ConfigFile, tree: Tree) -> ConfigFile | None:
    """Return the config as a revision has it, unless it has none that can be read."""
    text = tree.read(file.path) if file.path.is_relative_to(tree.root) else None
    try:
        return None if text is None else config_from_text(file.path, text.removeprefix("\ufeff"))
    except (CtxscopeError, tomli.TOMLDecodeError):
        return None


def loosened(file: ConfigFile, base: Config) -> Iterator[LimitChange]:
    now = file.config
    for old, at in _pairs(base.budget, now.budget):
        name = old.name or old.measure.value
        new = None if at is None else now.budget[at]
        for key, before, after in _of_a_budget(old, new):
            place = file.place("budget", at, key) if at is not None else FileLine(file.name)
            yield LimitChange(name, key, before, after, place)
    for key, before, after in _of_the_top_level(base, now):
        yield LimitChange("config", key, before, after, file.place(key))


def _pairs(before: Sequence[Budget], after: Sequence[Budget]) -> list[tuple[Budget, int | None]]:
    """Pair each old budget with the position of the new one that is most like it."""
    found: dict[int, int] = {}
    for key in _WAYS_TO_PAIR:
        free: dict[object, list[int]] = {}
        for at in sorted(set(range(len(after))) - set(found.values())):
            free.setdefault(key(after[at]), []).append(at)
        for at, budget in enumerate(before):
            if at not in found and (alike := free.get(key(budget))):
                found[at] = alike.pop(0)
    return [(budget, found.get(at)) for at, budget in enumerate(before)]


def _of_a_budget(old: Budget, new: Budget | None) -> Iterator[tuple[str, Setting, Setting]]:
    for key in _LIMITS:
        before: Limit | None = getattr(old, key)
        after: Limit | None = getattr(new, key, None)
        is_kept = before and after and after.is_percent == before.is_percent
        if before and not (is_kept and after and after.amount <= before.amount):
            yield key, _setting(before), _setting(after)
    if not new:
        yield from [("text", old.text, None)] if old.text else []
        return
    if old.subagents and not new.subagents:
        yield "subagents", _setting(old.subagents), _setting(new.subagents)
    for field, key in (*_SCOPES.items(), *zip(_COUNTING, _COUNTING, strict=True)):
        was, is_now = getattr(old, field), getattr(new, field)
        is_wider = isinstance(was, list) and isinstance(is_now, list) and set(was) <= set(is_now)
        if was != is_now and not is_wider and not (is_now is None and key in ("paths", "kinds")):
            yield key, _setting(was), _setting(is_now)


def _of_the_top_level(old: Config, new: Config) -> Iterator[tuple[str, Setting, Setting]]:
    for key in ("fail_on", "fail_on_agents"):
        yield from ((key, n, None) for n in getattr(old, key) if n not in getattr(new, key))
    for entry in (entry for entry in new.ignore if entry not in old.ignore):
        yield "ignore", None, " in ".join(filter(None, (entry.rule, ", ".join(entry.path or ()))))
    for key in (*_COUNTING, *_SWITCHES, "long_instructions", "long_skill"):
        before, after = getattr(old, key), getattr(new, key)
        is_tighter = isinstance(before, Limit) and after and after.amount < before.amount
        if before != after and not is_tighter and (before or key not in _SWITCHES):
            yield key, _setting(before), _setting(after)


def _setting(value: object) -> Setting:
    if isinstance(value, Limit):
        amount = int(value.amount) if value.amount == int(value.amount) else value.amount
        return f"{amount}%" if value.is_percent else amount
    if isinstance(value, list):
        return ", ".join(value)
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)
