"""Terminal cells as an SVG that needs no particular font.

Blocks and box lines are drawn as shapes, so they meet without gaps in any viewer, and each word
is pinned to its cells.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

WIDTH = 9
HEIGHT = 19
MARGIN = 12
TITLE_BAR = 34
FONTS = "ui-monospace,'SF Mono',Menlo,'DejaVu Sans Mono',Consolas,'Liberation Mono',monospace"

# Left, top, width and height, as fractions of a cell.
BLOCKS = {
    **{block: (0, 1 - n / 8, 1, n / 8) for n, block in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{block: (0, 0, n / 8, 1) for n, block in enumerate("▏▎▍▌▋▊▉", 1)},
    "▔": (0, 0, 1, 1 / 8),
    "▐": (0.5, 0, 0.5, 1),
    "━": (0, 0.4, 1, 0.2),
    "╸": (0, 0.4, 0.5, 0.2),
    "┃": (0.35, 0.15, 0.3, 0.7),
}
# Paths from the cell's top left corner.
LINES = {
    "─": "m0 9.5h9",
    "│": "m4.5 0v19",
    "├": "m4.5 0v19m0-9.5h4.5",
    "└": "m4.5 0v9.5h4.5",
    "╭": "m4.5 19v-5q0-4.5 4.5-4.5",
    "╮": "m4.5 19v-5q0-4.5-4.5-4.5",
    "╰": "m4.5 0v5q0 4.5 4.5 4.5",
    "╯": "m4.5 0v5q0 4.5-4.5 4.5",
    "┊": "m4.5 1v3m0 3v3m0 3v3",
}
RUNS = re.compile(r"[!-~]+|\S")


class Colours(NamedTuple):
    """The terminal's own."""

    text: str
    paper: str


def picture(lines: Sequence[Iterable[Segment]], columns: int, title: str, own: Colours) -> str:
    width = columns * WIDTH + 2 * MARGIN
    height = len(lines) * HEIGHT + TITLE_BAR + MARGIN
    canvas = _Canvas(own)
    for row, line in enumerate(lines):
        x = 0
        for segment in Segment.simplify(Segment.filter_control(line)):
            canvas.add(segment.text, segment.style or Style(), x, row * HEIGHT)
            x += segment.cell_length * WIDTH
    buttons = (f'<circle cx="{22 + 18 * n}" cy="18" r="5.5" fill="#8885"/>' for n in range(3))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="{FONTS}" font-size="15">',
            f'<rect x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="10" '
            f'fill="{own.paper}" stroke="#8886"/>',
            *buttons,
            f'<text x="{width / 2}" y="22" text-anchor="middle" font-size="12" fill="#888">'
            f"{escape(title)}</text>",
            f'<g transform="translate({MARGIN} {TITLE_BAR})">',
            *canvas.elements(),
            "</g></svg>\n",
        ]
    )


class _Canvas:
    def __init__(self, own: Colours) -> None:
        self._own = own
        self._papers: dict[str, str] = defaultdict(str)
        self._blocks: dict[str, str] = defaultdict(str)
        self._lines: dict[str, str] = defaultdict(str)
        self._words: list[str] = []

    def add(self, text: str, style: Style, left: int, y: int) -> None:
        ink = _hex(style.color, self._own.text)
        paper = _hex(style.bgcolor, self._own.paper)
        if style.reverse:
            ink, paper = paper, ink
        if paper != self._own.paper:
            self._papers[paper] += _box(left, y, cell_len(text) * WIDTH, HEIGHT)
        for run in RUNS.finditer(text):
            word = run[0]
            x = left + cell_len(text[: run.start()]) * WIDTH
            if word in BLOCKS:
                dx, dy, w, h = BLOCKS[word]
                self._blocks[ink] += _box(x + dx * WIDTH, y + dy * HEIGHT, w * WIDTH, h * HEIGHT)
            elif word in LINES:
                self._lines[ink] += f"M{x} {y}{LINES[word]}"
            else:
                self._words.append(_word(word, x, y, ink, style))

    def elements(self) -> Iterator[str]:
        for colour, path in [*self._papers.items(), *self._blocks.items()]:
            yield f'<path fill="{colour}" shape-rendering="crispEdges" d="{path}"/>'
        for colour, path in self._lines.items():
            yield f'<path fill="none" stroke="{colour}" d="{path}"/>'
        yield from self._words


def _word(word: str, x: int, y: int, ink: str, style: Style) -> str:
    looks = ' font-weight="bold"' * bool(style.bold) + ' opacity=".6"' * bool(style.dim)
    length = f' textLength="{len(word) * WIDTH}"' * (len(word) > 1)
    return f'<text x="{x}" y="{y + 14}" fill="{ink}"{length}{looks}>{escape(word)}</text>'


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}z"


def _hex(colour: Color | None, default: str) -> str:
    return default if colour is None or colour.is_default else colour.get_truecolor().hex
