"""This draws a report's `TurnChart` in the TUI's colours."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.text import Text

from ctxscope.report.charts.data import TurnBar, TurnChart
from ctxscope.tui.charts.strips import Axis, Cell, bars, cell_of, joined
from ctxscope.tui.theme import Palette


def lines(chart: TurnChart, turn: int, palette: Palette, width: int, height: int) -> Iterator[Text]:
    """Draw bars from zero, and under them the events and the chosen turn."""
    firsts = [x * len(chart.bars) // width for x in range(width + 1)]
    groups = [chart.bars[first : max(end, first + 1)] for first, end in pairwise(firsts)]
    peak = max(bar.value for bar in chart.bars) or 1
    yield from bars([_column(group, peak, palette) for group in groups], max(height - 1, 1))

    columns = {bar.turn: x for x in reversed(range(width)) for bar in groups[x]}
    axis = Axis(width)
    if turn in columns:
        axis.put(columns[turn], "▲", palette.strong)
    for event in chart.events:
        axis.put(columns[event.turn], *cell_of(event.sign, palette))
    for event in chart.events:
        x = columns[event.turn] + 1
        style = palette.of(event.sign.colour)
        if not axis.label(x, f"{event.turn} {event.name}", style, attached=True):
            axis.label(x, str(event.turn), style, attached=True)
    if turn in columns and axis.cells[columns[turn]][0] == "▲":
        axis.beside(columns[turn], str(turn), palette.strong)
    yield joined(axis.cells)


def _column(group: Sequence[TurnBar], peak: float, palette: Palette) -> tuple[float, Cell]:
    highest = max(group, key=lambda bar: bar.value)
    if highest.kind is None:
        return 0, ("·", palette.muted)
    return highest.value / peak, ("▁", palette.kind(highest.kind))
