"""A report's blocks, laid out for a terminal."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len, chop_cells

from ctxscope.model.text import printable
from ctxscope.report import figures
from ctxscope.report.blocks import Block, Drawing, Gap, Heading, Hint, Quote, Say, Table
from ctxscope.report.lines import BOLD, DIM, Cell, Line, Lines, styled


def render(blocks: Iterable[Block], width: int) -> Lines:
    return Lines(lines(blocks, width))


def lines(blocks: Iterable[Block], width: int) -> list[list[Cell]]:
    """With no empty line at the start, and never two in a row."""
    laid_out: list[list[Cell]] = []
    for block in blocks:
        for line in map(list, _lines(block, width)):
            if line or (laid_out and laid_out[-1]):
                laid_out.append(line)
    return laid_out


def _lines(block: Block, width: int) -> Iterator[Line]:
    match block:
        case Gap():
            yield []
        case Heading(text, style):
            yield []
            yield from _wrapped(text, f"{BOLD} {style}", 0, width)
        case Say(text, style, indent):
            yield from _wrapped(text, style, indent, width)
        case Quote(text, notes, mark):
            first, *rest = _wrapped(f"“{text}”", "", 4, width)
            yield from (["  ", mark, " ", *first[1:]], *rest)
            for note in notes:
                yield from _wrapped(note, DIM, 4, width)
        case Table():
            yield from _table(block, width)
        case Drawing(lines):
            yield from lines
        case Hint(purpose, command):
            yield from ([], [(f"{purpose}:", DIM)], [f"  {command}"])


def _wrapped(text: str, style: str, indent: int, width: int) -> list[list[Cell]]:
    room, lines = width - indent, [""]
    for word in printable(" ".join(text.split())).split(" "):
        for piece in chop_cells(word, room):
            if lines[-1] and cell_len(lines[-1]) + 1 + cell_len(piece) > room:
                lines.append("")
            lines[-1] += f" {piece}" if lines[-1] else piece
    return [[" " * indent, (line, style or "none")] for line in lines]


def _table(table: Table, width: int) -> Iterator[Line]:
    header: list[Cell] = [(title, DIM) for title in table.header]
    rows = [[styled(cell) for cell in row] for row in (header, *table.rows)]
    widths = [max(cell_len(text) for text, _ in column) for column in zip(*rows, strict=True)]
    if "*" in table.align:
        excess = sum(widths) + 2 * len(widths) - width
        widths[table.align.index("*")] -= max(excess, 0)
    for row in rows:
        line: list[Cell] = []
        owed = 0
        for (text, style), room, align in zip(row, widths, table.align, strict=True):
            fitted = figures.shorten(text, room)
            padding = room - cell_len(fitted)
            owed += 2 + (padding if align == ">" else 0)
            if fitted:
                line, owed = [*line, " " * owed, (fitted, style)], 0
            owed += 0 if align == ">" else padding
        yield line
