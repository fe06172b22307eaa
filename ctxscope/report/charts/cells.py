"""This module fits a document's parts, or a session's turns, to a row of cells."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from ctxscope.model.document import Part
from ctxscope.model.enums import Kind
from ctxscope.report.charts.data import StackChart
from ctxscope.report.palette import TURN_MARKS, Span

_CELLS_A_COMPACTION = 8

_KindOf = Callable[[Part], Hashable]


class StackColumn(NamedTuple):
    """These turns share one column of a timeline, which shows the largest of them."""

    turns: range
    largest: int
    size: int
    kinds: Mapping[Kind, int]
    """This is empty until that turn has been counted."""
    marks: Sequence[Span]
    compaction: int | None
    """This is the first of them that follows a compaction."""


def cell_at(token: int, size: int, cells: int) -> int:
    return min(token * cells // max(size, 1), cells - 1)


def covered(spans: Iterable[tuple[int, int]], size: int, cells: int) -> set[int]:
    """Return the cells that ranges of (start, tokens) touch. Even an empty one touches one."""
    ends = {
        (cell_at(start, size, cells), cell_at(start + max(tokens - 1, 0), size, cells))
        for start, tokens in spans
    }
    return {cell for first, last in ends for cell in range(first, last + 1)}


def map_parts(
    parts: Sequence[Part], cells: int, kind_of: _KindOf = attrgetter("kind")
) -> list[Part]:
    """Choose the part that stands for each cell of a document's map.

    A cell goes to whichever of its kinds is owed the most, so a kind made of many small parts
    keeps its share of the map. Every kind gets one cell at least, if there are enough.
    """
    parts = [part for part in parts if part.tokens]
    if not parts:
        return []
    starts = [part.start for part in parts]
    step = (starts[-1] + parts[-1].tokens) / max(cells, 1)
    owed: dict[Hashable, float] = defaultdict(float)
    homes: dict[Hashable, tuple[int, Part]] = {}
    chosen = []
    for cell in range(cells):
        low = cell * step
        high = (cell + 1) * step
        largest: dict[Hashable, Part] = {}
        for part in parts[max(bisect_right(starts, low) - 1, 0) : bisect_right(starts, high)]:
            overlap = min(part.start + part.tokens, high) - max(part.start, low)
            if overlap > 0:
                owed[kind_of(part)] += overlap
                if part.tokens >= largest.get(kind_of(part), part).tokens:
                    largest[kind_of(part)] = part
        for kind, part in largest.items():
            if kind not in homes or part.tokens > homes[kind][1].tokens:
                homes[kind] = cell, part
        winner = max(largest, key=owed.__getitem__)
        owed[winner] -= step
        chosen.append(largest[winner])
    return _with_every_kind(chosen, homes, kind_of)


def _with_every_kind(
    chosen: list[Part], homes: dict[Hashable, tuple[int, Part]], kind_of: _KindOf
) -> list[Part]:
    held = Counter(map(kind_of, chosen))
    for kind, (home, part) in homes.items():
        if held[kind]:
            continue
        spare = [cell for cell, holder in enumerate(chosen) if held[kind_of(holder)] > 1]
        if spare:
            _, cell = min((abs(cell - home), cell) for cell in spare)
            held[kind_of(chosen[cell])] -= 1
            chosen[cell] = part
            held[kind] = 1
    return chosen


def legible_turns(turns: int, compactions: int, chosen: int, cells: int) -> range:
    """Return all turns or, if compactions would run together, the page with the chosen one."""
    page = max(turns * cells // max(compactions * _CELLS_A_COMPACTION, 1), cells)
    if not compactions or page >= turns:
        return range(1, turns + 1)
    first = min(max(chosen - 1, 0) // page * page, turns - page) + 1
    return range(first, first + page)


def stack_columns(chart: StackChart, shown: range, cells: int) -> list[StackColumn]:
    """A turn that spans several cells has its marks in the first."""
    turns, events, counted = chart.turns, chart.events, chart.counted[:]

    def size(turn: int) -> int:
        return turns[turn - 1].reported or (counted[turn - 1].size if turn <= len(counted) else 0)

    columns: list[StackColumn] = []
    for cell in range(cells if shown else 0):
        first = cell * len(shown) // cells
        held = shown[first : max((cell + 1) * len(shown) // cells, first + 1)]
        largest = max(held, key=size)
        own = slice(0) if columns and columns[-1].turns == held else slice(held[0] - 1, held[-1])
        compaction = next((turn.turn for turn in turns[own] if turn.compacted), None)
        happened = (
            compaction,
            any(each.missed for each in events[own]),
            any(each.pause for each in events[own]),
            any(each.is_prompted for each in counted[own]),
        )
        marks = list(compress(TURN_MARKS.values(), happened))
        kinds = counted[largest - 1].kinds if largest <= len(counted) else {}
        columns.append(StackColumn(held, largest, size(largest), kinds, marks, compaction))
    return columns
