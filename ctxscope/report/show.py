"""`show`: the window as a grid, each kind's share, and the largest parts."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ctxscope.analysis.parts import Group, largest
from ctxscope.model.document import Document, Part
from ctxscope.model.vocabulary import Basis, Fidelity, Kind
from ctxscope.report import common, figures, grid, setups, terminal, wording
from ctxscope.report.blocks import Block, Heading, Say, Table, View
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
    compactions: int = 0,
    unfold: bool = False,
) -> Lines:
    waiting = terminal.lines(setups.waiting(document, View(unfold=unfold)), min(width, 100))
    return Lines(
        [
            *terminal.lines((Say(note, DIM) for note in notes), width),
            [(wording.heading(document), BOLD)],
            *([[figures.shorten(title, width)]] if title else []),
            [],
            [(wording.occupancy(document), BOLD)],
            [wording.room(document)],
            [],
            *_grid_and_kinds(document, width, colour),
            [],
            *_largest(document, width, colour),
            *([[], *waiting] if waiting else []),
            [],
            *([(line, DIM)] for line in _small_print(document)),
            [(_cell_size(document), DIM)],
            *_compaction_hint(document, compactions),
        ]
    )


def summary(document: Document, view: View) -> Iterator[Block]:
    """The same figures with no grid, for sharing."""
    yield from common.title(document)
    yield Say(wording.room(document))
    rows = [
        [
            LOOKS[kind].name,
            figures.tokens(tokens, _basis(document, kind)),
            figures.share(tokens, document.size),
            figures.share(tokens, document.window),
        ]
        for kind, tokens in document.kinds.items()
    ]
    yield Table(["kind", "tokens", "share", "window"], rows, "<>>>")
    yield Heading("Largest parts")
    yield _table(document, largest(document, _LARGEST), view)
    yield from setups.waiting(document, view)
    yield from map(Say, _small_print(document))


def parts_summary(document: Document, parts: Sequence[Part], view: View) -> Iterator[Block]:
    yield from common.title(document)
    yield _table(document, [Group(parts=(part,)) for part in parts], view)
    yield from map(Say, _small_print(document))


def _table(document: Document, groups: Sequence[Group], view: View) -> Table:
    rows = [
        [
            view.name(group.parts[0]),
            figures.tokens(group.tokens, group.basis),
            figures.share(group.tokens, document.size),
            _since(group),
        ]
        for group in groups
    ]
    return Table(["part", "tokens", "share", "held"], rows, "*>><")


def _basis(document: Document, kind: Kind) -> Basis:
    parts = (part for part in document.parts if part.kind is kind and part.tokens)
    return Basis.ESTIMATED if any(p.basis is Basis.ESTIMATED for p in parts) else Basis.COUNTED


def _compaction_hint(document: Document, compactions: int) -> Iterator[Line]:
    if compactions:
        times = "once" if compactions == 1 else f"{compactions:,} times"
        yield from ([], [(f"Compacted {times}. To see what left:", DIM)])
        yield [f"  {wording.command('compaction', wording.ref(document))}"]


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
    for kind, tokens in document.kinds.items():
        basis = _basis(document, kind)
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
        first, note = group.parts[0], _since(group) if document.turns > 1 else ""
        numbers = f"{figures.tokens(group.tokens, group.basis):>9}"
        numbers += f"{figures.share(group.tokens, document.size):>7}  "
        name = figures.shorten(first.label, min(width, 100) - len(numbers) - len(note) - 3)
        yield [" ", grid.swatch(first.kind, colour), numbers, name, (note, DIM)]


def _since(group: Group) -> str:
    copies = f"×{len(group.parts)}, " if len(group.parts) > 1 else ""
    return f"  {copies}since turn {group.parts[0].entered:,}"


def _small_print(document: Document) -> Iterator[str]:
    if document.fidelity is not Fidelity.PREDICTED:  # Nobody has typed anything yet.
        yield wording.authorship(document)
    yield f"{document.fidelity.capitalize()}: {wording.FIDELITY[document.fidelity]}."
    estimates = any(part.basis is Basis.ESTIMATED for part in document.parts)
    yield (
        f"Parts {wording.method(document)}"
        + ("; unseen is reported minus that" if Kind.UNSEEN in document.kinds else "")
        + ("; ~ marks an estimate." if estimates else ".")
    )


def _cell_size(document: Document) -> str:
    cell = figures.rounded(round(document.window / (_COLUMNS * _ROWS)))
    return f"Window: {wording.WINDOW_SOURCE[document.window_source]}. A cell is {cell} tokens."
