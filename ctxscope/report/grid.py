"""The window as a grid of cells, filled kind by kind."""

from collections.abc import Mapping

from ctxscope.model.document import Document
from ctxscope.model.vocabulary import Kind
from ctxscope.report.lines import DIM, Cell
from ctxscope.report.palette import LOOKS

FULL, FREE, RESERVED = "■", "·", "×"


def apportion(sizes: Mapping[Kind, int], cells: int) -> dict[Kind, int]:
    """Share out cells by size. Each kind gets one at least, even if that needs more cells."""
    whole = sum(sizes.values())
    exact = {kind: size * cells / whole for kind, size in sizes.items() if size}
    given = {kind: max(int(share), 1) for kind, share in exact.items()}
    while sum(given.values()) < cells and given:
        given[max(given, key=lambda kind: exact[kind] - given[kind])] += 1
    while sum(given.values()) > max(cells, len(given)):
        spare = (kind for kind in given if given[kind] > 1)
        given[min(spare, key=lambda kind: exact[kind] - given[kind])] -= 1
    return given


def swatch(kind: Kind, colour: bool) -> Cell:
    return (FULL, LOOKS[kind].colour) if colour else LOOKS[kind].letter


def cells(document: Document, count: int, colour: bool) -> list[Cell]:
    def up_to(tokens: int) -> int:
        return min(round(count * tokens / document.window), count)

    shares = apportion(document.kinds, up_to(document.size))
    filled = [swatch(kind, colour) for kind, share in shares.items() for _ in range(share)]
    filled += [(FREE, DIM)] * (up_to(document.threshold or document.window) - len(filled))
    return filled + [(RESERVED, DIM)] * (count - len(filled))
