"""This draws a timeline's columns, each stacked by kind. A cell can show two kinds."""

from bisect import bisect_right
from collections import Counter
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from rich.style import Style

from ctxscope.model.enums import Kind
from ctxscope.report.charts.cells import StackColumn
from ctxscope.report.charts.draw import EIGHTHS
from ctxscope.report.palette import KIND_STYLES
from ctxscope.tui.charts.strips import BLANK, Cell
from ctxscope.tui.theme import Palette

_FADE = 0.6


class StackCell(NamedTuple):
    eighths: int
    lower: Kind | None = None
    """This is None until the turn has been counted."""
    upper: Kind | None = None


def stack(column: StackColumn, peak: int, height: int) -> list[StackCell]:
    """Return a column's cells from the bottom up."""
    top = max(round(column.size / peak * height * 8), 1)
    kinds, ends = list(column.kinds), list(accumulate(column.kinds.values()))
    samples = [
        kinds[bisect_right(ends, (eighth + 0.5) / top * ends[-1])] if kinds else None
        for eighth in range(top)
    ]
    return [_cell(samples[row * 8 : row * 8 + 8]) for row in range(height)]


def _cell(samples: list[Kind | None]) -> StackCell:
    counts = Counter(samples)
    commonest = [kind for kind, _ in counts.most_common(2 if len(samples) == 8 else 1)]
    if len(commonest) < 2:
        return StackCell(len(samples), *commonest)
    lower, upper = sorted(commonest, key=samples.index)
    return StackCell(round(8 * counts[lower] / (counts[lower] + counts[upper])), lower, upper)


def drawn(cell: StackCell, palette: Palette, *, is_later: bool) -> Cell:
    """Turns after the chosen one are faded."""
    eighths, lower, upper = cell
    if not eighths:
        return BLANK
    if lower is None:
        return EIGHTHS[eighths], palette.faint
    if not palette.coloured:
        main = upper if upper and eighths < 4 else lower
        sign = KIND_STYLES[main].letter if upper or eighths == 8 else EIGHTHS[eighths]
        return sign, palette.kind(main, _FADE * is_later)
    colour = palette.kind(lower, _FADE * is_later)
    if upper:
        colour = _over(colour, palette.kind(upper, _FADE * is_later))
    return EIGHTHS[eighths], colour


@cache
def _over(lower: Style, upper: Style) -> Style:
    return Style.from_color(lower.color, upper.color)
