"""This renderer lays a report's blocks out as lines for a terminal or a pipe."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, zip_longest
from typing import TYPE_CHECKING

from rich.cells import cell_len, chop_cells

from ctxscope.model.enums import Kind
from ctxscope.model.text import printable
from ctxscope.report import numbers
from ctxscope.report.blocks import (
    Align,
    Bar,
    Block,
    Bullets,
    Cell,
    Chart,
    Divider,
    Heading,
    Hint,
    Paragraph,
    Patch,
    Quote,
    Table,
    TokenPieces,
)
from ctxscope.report.charts import draw
from ctxscope.report.charts.data import (
    FULL,
    DayChart,
    DocumentChart,
    LevelChart,
    PartsTrack,
    WindowGrid,
)
from ctxscope.report.palette import KIND_STYLES, Colour, Span, Tone
from ctxscope.report.shorten import shorten

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult

Line = list[tuple[str, str]]
"""A line is a list of texts, each with a style that rich can parse."""

_WIDEST_PROSE = 100
_NARROWEST_FITTED_COLUMN = 12
_GRID_COLUMNS = 16
_GRID_ROWS = 14
_STYLES: dict[Colour, str] = {
    Tone.PLAIN: "none",
    Tone.STRONG: "bold",
    Tone.MUTED: "dim",
    Tone.QUOTED: "italic",
    Tone.ACCENT: "#5f7fb8",
    Tone.GOOD: "#62ad45",
    Tone.WARNING: "#c9a400",
    Tone.BAD: "#e5534b",
    **{kind: style.colour for kind, style in KIND_STYLES.items()},
}
_PATCH_TONES = {"+": Tone.GOOD, "-": Tone.BAD}
# Both colours are set, so that pieces read the same on light and dark terminals.
_PIECE_STYLES = ("#101418 on #a9d3f5", "#101418 on #f7cf9f", "#101418 on #bfe3ae")
_PIECE_SEPARATOR = "│"


class StyledLines:
    """rich prints this quickly even for tens of thousands of lines, and never wraps them."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines

    def __rich_console__(self, console: "Console", options: "ConsoleOptions") -> "RenderResult":
        from rich.segment import Segment
        from rich.style import Style

        for line in self._lines:
            yield from (Segment(text, Style.parse(style)) for text, style in line)
            yield Segment.line()

    def plain(self) -> Iterator[str]:
        return ("".join(text for text, _ in line).rstrip() + "\n" for line in self._lines)


def render(blocks: Iterable[Block], width: int, *, has_colour: bool = False) -> StyledLines:
    """The result has no empty line at the start, and never two in a row."""
    lines: list[Line] = []
    for block in blocks:
        for line in _lines(block, width, has_colour):
            if line or (lines and lines[-1]):
                lines.append(line)
    return StyledLines(lines)


def _lines(block: Block, width: int, has_colour: bool) -> Sequence[Line]:
    match block:
        case Table(grid=WindowGrid() as grid) if has_colour:
            return _table_beside_grid(block, grid, min(width, _WIDEST_PROSE))
        case Table():
            return _table(block, width)
        case Chart(DayChart() as days):
            return [
                [_plain("  "), *map(_styled, draw.draw_days(days, min(width, _WIDEST_PROSE) - 2))]
            ]
        case Chart(LevelChart() as levels):
            rows = draw.draw_levels(levels, min(width, _WIDEST_PROSE) - 2)
            return [[_plain("  "), *map(_styled, row)] for row in rows]
        case Chart(DocumentChart() as data):
            return list(_chart(data, min(width, _WIDEST_PROSE), has_colour))
        case Patch():
            return list(_patch(block, width))
        case TokenPieces(pieces):
            return _token_pieces(pieces, has_colour)
    return _prose(block, min(width, _WIDEST_PROSE))


def _prose(block: Block, width: int) -> list[Line]:
    match block:
        case Heading(text, tone):
            style = "bold" if tone is Tone.PLAIN else f"bold {_STYLES[tone]}"
            return [[], *_wrapped(text, style, 0, width)]
        case Paragraph(_, tone, indent):
            return _wrapped(block.plain_text, _STYLES[tone], indent, width)
        case Quote(text, remarks, mark):
            notes = (_wrapped(remark.plain_text, "dim", 4, width) for remark in remarks)
            return _marked(mark, f"“{text}”", width) + [line for note in notes for line in note]
        case Bullets(items):
            return [line for item in items for line in _marked(Span("-"), item, width)]
        case Hint(purpose, command):
            return [[], [(f"{purpose}:", "dim")], [_plain(f"  {command}")]]
    return [[]]


def _marked(mark: Span, text: str, width: int) -> list[Line]:
    first, *rest = _wrapped(text, "none", 4, width)
    return [[_plain("  "), _styled(mark), _plain(" "), *first[1:]], *rest]


def _wrapped(text: str, style: str, indent: int, width: int) -> list[Line]:
    room = width - indent
    lines = [""]
    for word in printable(" ".join(text.split())).split(" "):
        for piece in chop_cells(word, room):
            if lines[-1] and cell_len(lines[-1]) + 1 + cell_len(piece) > room:
                lines.append("")
            lines[-1] += f" {piece}" if lines[-1] else piece
    return [[_plain(" " * indent), (line, style)] for line in lines]


def _table(table: Table, width: int) -> list[Line]:
    shown = [at for at, column in enumerate(table.columns) if column.min_width <= width]
    aligns = [table.columns[at].align for at in shown]
    header = [Span(table.columns[at].title, Tone.MUTED) for at in shown]
    rows = [
        row if isinstance(row, Divider) else [_as_span(row[at]) for at in shown]
        for row in table.rows
    ]
    columns = zip(header, *(row for row in rows if not isinstance(row, Divider)), strict=True)
    widths = [max(cell_len(cell.text) for cell in column) for column in columns]
    for fitted in (at for at, align in enumerate(aligns) if align is Align.FIT):
        excess = max(sum(widths) + 2 * len(widths) - width, 0)
        widths[fitted] = max(widths[fitted] - excess, min(widths[fitted], _NARROWEST_FITTED_COLUMN))
    return [_row(row, widths, aligns) for row in [header, *rows]]


def _row(row: Sequence[Span] | Divider, widths: Sequence[int], aligns: Sequence[Align]) -> Line:
    if isinstance(row, Divider):
        return [(f"  ── {printable(row.text)} ──", _STYLES[row.colour])]
    line: Line = []
    spaces = 0
    for cell, room, align in zip(row, widths, aligns, strict=True):
        text = shorten(cell.text, room)
        padding = room - cell_len(text)
        before, after = (padding, 0) if align is Align.RIGHT else (0, padding)
        spaces += 2 + before
        if text:
            line += [_plain(" " * spaces), (text, _STYLES[cell.colour])]
            spaces = 0
        spaces += after
    return line


def _as_span(cell: Cell) -> Span:
    if isinstance(cell, Bar):
        return Span(numbers.bar(cell.fraction, cell.width).rstrip(), cell.colour)
    return Span(cell) if isinstance(cell, str) else cell


def _table_beside_grid(table: Table, grid: WindowGrid, width: int) -> list[Line]:
    rows = _table(table, width - 2 * _GRID_COLUMNS)
    signs = [Span(" "), *grid.row_signs]
    table_width = max(cell_len("".join(text for text, _ in row)) for row in rows)
    gap = " " if table_width + 2 * _GRID_COLUMNS + 1 <= width else ""
    cells = draw.draw_grid(grid, _GRID_COLUMNS * _GRID_ROWS)
    grid_rows = [
        [_styled(cell._replace(text=cell.text + gap)) for cell in cells[at : at + _GRID_COLUMNS]]
        for at in range(0, len(cells), _GRID_COLUMNS)
    ]
    blank = [_plain(" " * _GRID_COLUMNS * (1 + len(gap)))]
    signed = (
        [_plain(" "), _styled(sign), _plain(row[0][0][1:]), *row[1:]]
        for sign, row in zip(signs, rows, strict=True)
    )
    return [
        [*(left or blank), *(right or [])]
        for left, right in zip_longest([blank, *grid_rows], signed)
    ]


def _chart(chart: DocumentChart, width: int, has_colour: bool) -> Iterator[Line]:
    margin, cells = draw.margin_and_cells(chart, width - 2)
    has_letters = any(isinstance(entry.sign, Kind) for entry in chart.legend)

    def cell(span: Span) -> tuple[str, str]:
        if has_colour or not isinstance(span.colour, Kind):
            return _styled(span)
        return _plain(KIND_STYLES[span.colour].letter if has_letters else "━")

    for track in chart.tracks:
        line = [(f"  {track.label:{margin}}", "dim")]
        line += map(cell, draw.draw_track(track, chart.scale, cells))
        yield [*line, _plain(f" {track.caption}")] if isinstance(track, PartsTrack) else line

    line = []
    used = 0
    for sign, name in chart.legend:
        if line and used + len(name) + 2 > cells:
            yield line
            line = []
            used = 0
        line = line or [_plain(" " * margin)]
        line += [_plain("  "), cell(Span(FULL, sign) if isinstance(sign, Kind) else sign)]
        line.append((f" {name}", "dim"))
        used += len(name) + 4
    yield line


def _patch(patch: Patch, width: int) -> Iterator[Line]:
    """A long line is continued, since the difference may lie at its end."""
    for line in patch.lines:
        sign = line[:1]
        pieces = chop_cells(printable(line[1:]).expandtabs(4), width - 3) or [""]
        shown = pieces[: patch.most_rows_a_line]
        for at, piece in enumerate(shown):
            yield [(f"  {' ' if at else sign}{piece}", _STYLES[_PATCH_TONES.get(sign, Tone.MUTED)])]
        if len(shown) < len(pieces):
            yield [("   … Add --all to see the whole line.", "dim")]


def _token_pieces(pieces: Sequence[str], has_colour: bool) -> list[Line]:
    lines: list[Line] = [[]]
    for at, (piece, style) in enumerate(zip(pieces, cycle(_PIECE_STYLES))):
        first, *rest = (piece if has_colour or not at else _PIECE_SEPARATOR + piece).split("\n")
        style = style if has_colour else "none"
        lines[-1].append((first, style))
        lines += ([(text, style)] if text else [] for text in rest)
    return lines


def _styled(span: Span) -> tuple[str, str]:
    return span.text, _STYLES[span.colour]


def _plain(text: str) -> tuple[str, str]:
    return text, "none"
