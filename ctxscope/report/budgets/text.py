"""A check as lines for a terminal."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from ctxscope.budgets.rewriting import Setting
from ctxscope.budgets.verdicts import Outcome, Status
from ctxscope.report import figures
from ctxscope.report.budgets import sentences
from ctxscope.report.budgets.sentences import LABELS, amount, plain
from ctxscope.report.lines import BOLD, DIM, Line

_STYLES = {
    Status.PASS: "green",
    Status.WARN: "yellow",
    Status.FAIL: "bold red",
    Status.SKIPPED: DIM,
}
_LONGEST_NAME = 32


def render(outcome: Outcome) -> Iterator[Line]:
    title, *methods = sentences.heading(outcome, plain)
    yield [(title, BOLD)]
    yield from ([(each, DIM)] for each in methods)
    yield []
    yield from _rows(outcome)
    yield from _rules(outcome)
    yield []
    for line in (*sentences.unmeasured(outcome, plain), *map(plain, outcome.remarks)):
        yield [(line, DIM)]
    yield [sentences.tally(outcome, plain)]


def _rows(outcome: Outcome) -> Iterator[Line]:
    rows = list(sentences.listed(outcome.verdicts))
    names = _column([figures.shorten(each.name, _LONGEST_NAME) for each, _ in rows], right=False)
    sizes = _column([amount(each, each.actual) for each, _ in rows])
    limits = _column([amount(each, each.limit, is_limit=True) for each, _ in rows])
    changes = _column([sentences.change(each) for each, _ in rows])
    for at, (verdict, others) in enumerate(rows):
        size = f"{sizes[at]} {'  ' if verdict.limit is None else 'of'} {limits[at]}"
        cells = (names[at], size, changes[at], sentences.subject(verdict, plain, others))
        line = "  ".join(filter(None, cells)).rstrip()
        yield ["  ", (LABELS[verdict.status], _STYLES[verdict.status]), f"  {line}"]
        yield from ([f"          {each}"] for each in sentences.reasons(verdict, plain))


def _rules(outcome: Outcome) -> Iterator[Line]:
    names = _column([each.rule for each in outcome.rules], right=False)
    for name, verdict in zip(names, outcome.rules, strict=True):
        label = LABELS[verdict.status], _STYLES[verdict.status]
        yield ["  ", label, f"  {name}  {sentences.rule_subject(verdict)}"]
        yield from ([f"          {each}"] for each in sentences.rule_reasons(verdict, plain))


def render_settings(title: str, settings: Sequence[Setting]) -> Iterator[Line]:
    """What `init` wrote."""
    yield [(plain(title), BOLD)]
    names = _column([figures.shorten(each.name, _LONGEST_NAME) for each in settings], right=False)
    sizes = _column([figures.tokens(each.size, each.basis) for each in settings])
    for name, size, each in zip(names, sizes, settings, strict=True):
        was = f", was {each.old:,}" if each.old not in (None, each.new) else ""
        yield [f"  {name}  {size} tokens, {each.basis}; {each.key} {each.new:,}{was}"]


def _column(cells: list[str], *, right: bool = True) -> list[str]:
    width = max(map(cell_len, cells), default=0)
    pads = (" " * (width - cell_len(cell)) for cell in cells)
    return [pad + cell if right else cell + pad for cell, pad in zip(cells, pads, strict=True)]
