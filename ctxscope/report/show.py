"""`show`: the window as a grid, each kind's share, and the largest parts."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ctxscope.analysis.parts import Group, largest
from ctxscope.model.document import Document
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis, Kind
from ctxscope.report import figures, grid, wording
from ctxscope.report.lines import BOLD, DIM, Cell, Line, Lines
from ctxscope.report.palette import LOOKS

_COLUMNS, _ROWS = 16, 14
_LARGEST = 8
_WIDE = 80


def render(
    document: Document,
    width: int,
    *,
    colour: bool = True,
    title: str = "",
    notes: Sequence[str] = (),
) -> Lines:
    return Lines(
        [
            *([(figures.shorten(note, width), DIM)] for note in notes),
            [(wording.heading(document), BOLD)],
            *([[figures.shorten(title, width)]] if title else []),
            [],
            [(wording.occupancy(document), BOLD)],
            [wording.room(document)],
            [],
            *_grid_and_kinds(document, width, colour),
            [],
            *_largest(document, width, colour),
            [],
            *([(line, DIM)] for line in _small_print(document)),
        ]
    )


def _grid_and_kinds(document: Document, width: int, colour: bool) -> Iterator[Line]:
    cells = grid.cells(document, _COLUMNS * _ROWS, colour)
    gap = " " if width >= _WIDE else ""
    rows: list[list[Cell]] = [
        [piece for cell in cells[start : start + _COLUMNS] for piece in (cell, gap)]
        for start in range(0, len(cells), _COLUMNS)
    ]
    blank: list[Cell] = [" " * _COLUMNS * (1 + len(gap))]
    for row, kind in zip_longest([blank, *rows], _kinds(document, colour)):
        yield [" ", *(row or blank), *(["  ", *kind] if kind else [])]


def _kinds(document: Document, colour: bool) -> Iterator[list[Cell]]:
    yield [(f"{'':16}{'tokens':>10}{'share':>7}{'window':>8}", DIM)]
    estimated = dict.fromkeys(Kind, 0)
    for part in document.parts:
        estimated[part.kind] += part.tokens if part.basis is Basis.ESTIMATED else 0
    for kind, tokens in document.kinds.items():
        basis = Basis.ESTIMATED if estimated[kind] else Basis.COUNTED
        yield [
            grid.swatch(kind, colour),
            f" {LOOKS[kind].name:14}{figures.tokens(tokens, basis):>10}",
            f"{figures.share(tokens, document.size):>7}",
            (f"{figures.share(tokens, document.window):>8}", DIM),
        ]
    limit = min(max(document.threshold or document.window, document.size), document.window)
    for sign, name, tokens in (
        (grid.FREE, "Free", limit - document.size),
        (grid.RESERVED, "Reserved", document.window - limit),
    ):
        if tokens > 0:
            share = figures.share(tokens, document.window)
            yield [(f"{sign} {name:14}{tokens:>10,}{share:>15}", DIM)]


def _largest(document: Document, width: int, colour: bool) -> Iterator[Line]:
    yield [("Largest parts", BOLD)]
    for group in largest(document, _LARGEST):
        first, note = group.parts[0], _since(group)
        numbers = f"{figures.tokens(group.tokens, group.basis):>9}"
        numbers += f"{figures.share(group.tokens, document.size):>7}  "
        name = figures.shorten(first.label, min(width, 100) - len(numbers) - len(note) - 3)
        yield [" ", grid.swatch(first.kind, colour), numbers, name, (note, DIM)]


def _since(group: Group) -> str:
    copies = f"×{len(group.parts)}, " if len(group.parts) > 1 else ""
    return f"  {copies}since turn {group.parts[0].entered:,}"


def _small_print(document: Document) -> Iterator[str]:
    yield f"{document.fidelity.capitalize()}: {wording.FIDELITY[document.fidelity]}."
    estimates = any(part.basis is Basis.ESTIMATED for part in document.parts)
    yield (
        f"Parts {document.basis} with {one_line(document.tokenizer)}"
        + ("; unseen is reported minus that" if Kind.UNSEEN in document.kinds else "")
        + ("; ~ marks an estimate." if estimates else ".")
    )
    cell = figures.rounded(round(document.window / (_COLUMNS * _ROWS)))
    yield f"Window: {wording.WINDOW_SOURCE[document.window_source]}. A cell is {cell} tokens."
