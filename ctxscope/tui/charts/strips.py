"""Charts are made of these strips, bars and axes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter

from rich.color import Color
from rich.style import Style
from rich.text import Text

from ctxscope.model.document import Part
from ctxscope.report.charts.cells import map_parts
from ctxscope.report.charts.draw import EIGHTHS
from ctxscope.report.palette import Span
from ctxscope.tui.grouping import BY_KIND, Grouping, style_of
from ctxscope.tui.theme import Palette

Cell = tuple[str, Style]

BLANK: Cell = (" ", Style.null())
_SHADE = 0.16


def cell_of(span: Span, palette: Palette) -> Cell:
    return span.text, palette.of(span.colour)


def joined(cells: Iterable[Cell]) -> Text:
    """Make one span for each run of a style, since drawing costs by the span."""
    runs = groupby(cells, key=itemgetter(1))
    return Text.assemble(*(("".join(sign for sign, _ in run), style) for style, run in runs))


def map_cells(
    parts: Sequence[Part], width: int, palette: Palette, grouping: Grouping = BY_KIND
) -> list[Part]:
    # Colour can split a cell into two halves; a letter cannot.
    return map_parts(parts, width * (2 if palette.coloured else 1), grouping)


def map_strip(cells: Sequence[Part], palette: Palette, grouping: Grouping = BY_KIND) -> Text:
    if not palette.coloured:
        return Text("".join(style_of(grouping(part)).letter for part in cells))
    colours = []
    shaded = False
    colour = None
    for before, part in zip([None, *cells], cells, strict=False):
        if part is not before:
            # Neighbours of one kind alternate in shade, so that a large part stands out.
            shaded = before is not None and grouping(before) is grouping(part) and not shaded
            colour = palette.kind(grouping(part), _SHADE if shaded else 0).color
        colours.append(colour)
    runs = groupby(zip(colours[::2], colours[1::2], strict=True))
    return Text.assemble(*(("▌" * len([*run]), _halves(*pair)) for pair, run in runs))


@cache
def _halves(left: Color | None, right: Color | None) -> Style:
    """A style that is used again remembers its hash and its escape codes."""
    return Style.from_color(left, right)


def bars(columns: Sequence[tuple[float, Cell]], height: int) -> Iterator[Text]:
    """Each column is a fraction of the height. At zero, its cell's own sign stands for it."""
    for row in reversed(range(height)):
        yield joined(_bar_cell(fraction, cell, row, height) for fraction, cell in columns)


def _bar_cell(fraction: float, cell: Cell, row: int, height: int) -> Cell:
    if not fraction:
        return BLANK if row else cell
    eighths = max(round(fraction * height * 8), 1) - row * 8
    return EIGHTHS[min(max(eighths, 0), 8)], cell[1]


class Axis:
    """An axis places labels in order of importance, so that they never overlap."""

    def __init__(self, width: int) -> None:
        self.cells = [BLANK] * width

    def put(self, x: int, words: str, style: Style) -> None:
        self.cells[x : x + len(words)] = [(letter, style) for letter in words]

    def label(self, x: int, words: str, style: Style, *, attached: bool = False) -> bool:
        """Place words if there is room. Attached ones may touch the mark they belong to."""
        margin = 1 if attached else 3
        around = self.cells[max(x - margin, 0) : x + len(words) + margin]
        taken = sum(cell != BLANK for cell in around)
        if x < 0 or x + len(words) > len(self.cells) or taken > attached:
            return False
        self.put(x, words, style)
        return True

    def beside(self, x: int, words: str, style: Style) -> bool:
        """Label the mark at `x`, on whichever side has room."""
        starts = (x + 1, x - len(words))
        return any(self.label(start, words, style, attached=True) for start in starts)
