"""What charts are made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from rich.style import Style
from rich.text import Text

from ctxscope.model.document import Part
from ctxscope.report.cells import map_parts
from ctxscope.report.palette import LOOKS
from ctxscope.tui.theme import Ink

Cell = tuple[str, Style]

BLANK: Cell = (" ", Style.null())
EIGHTHS = " ▁▂▃▄▅▆▇█"


def joined(cells: Iterable[Cell]) -> Text:
    """One span for each run of a style, since drawing costs by the span."""
    runs = groupby(cells, key=itemgetter(1))
    return Text.assemble(*(("".join(sign for sign, _ in run), style) for style, run in runs))


def map_cells(parts: Sequence[Part], width: int, ink: Ink) -> list[Part]:
    # Colour can split a cell into two halves; a letter cannot.
    return map_parts(parts, width * (2 if ink.coloured else 1))


def map_strip(cells: Sequence[Part], ink: Ink) -> Text:
    if not ink.coloured:
        return Text("".join(LOOKS[part.kind].letter for part in cells))
    colours, shaded = [], False
    for before, part in zip([None, *cells], cells, strict=False):
        if part is not before:
            # Neighbours of one kind alternate in shade, so that a large part stands out.
            shaded = before is not None and before.kind is part.kind and not shaded
        colours.append(ink.kind(part.kind, 0.16 * shaded).color)
    runs = groupby(zip(colours[::2], colours[1::2], strict=True))
    return Text.assemble(*(("▌" * len([*run]), Style.from_color(*pair)) for pair, run in runs))


def scaled_map(parts: Sequence[Part], scale: int, width: int, ink: Ink) -> Text:
    """A map in which `width` cells stand for `scale` tokens."""
    size = sum(part.tokens for part in parts)
    return map_strip(map_cells(parts, max(-(-size * width // max(scale, 1)), 1), ink), ink)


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
    """A line on which labels are placed in order of importance, and never overlap."""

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
