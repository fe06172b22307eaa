"""Sets one figure against a budget's limits."""

from collections.abc import Iterator, Sequence
from typing import Any

from ctxscope.budgets.entries import Entry
from ctxscope.budgets.verdicts import Breach, Crossed, Status, Verdict

CONTRIBUTORS_NAMED = 3


def judge(
    entry: Entry,
    actual: float,
    *,
    base: float | None = None,
    is_new: bool = False,
    window: int = 0,
    **facts: Any,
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
        **facts,
    )


def judge_presence(entry: Entry, is_there: bool, *, is_old: bool = False, **facts: Any) -> Verdict:
    breaches = () if is_there else (Breach(Crossed.TEXT, entry.place("text"), is_old=is_old),)
    return entry.verdict(_status(breaches), breaches=breaches, **facts)


def _size(entry: Entry, actual: float, base: float | None, window: int) -> Iterator[Breach]:
    for crossed, limit in ((Crossed.MAX, entry.budget.max), (Crossed.WARN, entry.budget.warn)):
        if limit and actual > (most := limit.of(window)):
            is_old = base is not None and actual <= base
            yield Breach(crossed, entry.place(crossed), most, actual - most, is_old)
            return


def _growth(entry: Entry, actual: float, base: float | None, is_new: bool) -> Iterator[Breach]:
    limit = entry.budget.max_growth
    # A new file has no size to take a percentage of, but all of it is growth in tokens.
    if limit and (base is not None or (is_new and not limit.is_percent)):
        most, grown = limit.of(base or 0), actual - (base or 0)
        if grown > most:
            yield Breach(Crossed.MAX_GROWTH, entry.place("max_growth"), most, grown - most)


def _status(breaches: Sequence[Breach]) -> Status:
    if any(each.crossed is not Crossed.WARN and not each.is_old for each in breaches):
        return Status.FAIL
    return Status.WARN if breaches else Status.PASS
