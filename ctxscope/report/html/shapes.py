"""This module lays out the page's charts in percentages, so that they can stretch."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import accumulate, groupby
from typing import NamedTuple

from ctxscope.model.enums import Kind
from ctxscope.report import numbers, wording
from ctxscope.report.charts.cells import StackColumn, map_parts, stack_columns
from ctxscope.report.charts.data import (
    CostMap,
    CostTile,
    DayChart,
    DocumentChart,
    MarksTrack,
    PartsTrack,
    StackChart,
)
from ctxscope.report.palette import KIND_STYLES, TURN_MARKS, Colour, Span, Tone

_MOST_COLUMNS = 300
_DOCUMENT_CELLS = 400
_MOST_MARKS = 300
_MOST_TILES = (20, 14, 8)
_MAP_ASPECT = 1.8
_KINDS_IN_A_TIP = 4
_LABEL_HEIGHT = 8


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Shape(NamedTuple):
    box: Box
    colour: Colour
    tip: str = ""
    label: str = ""


class Stacks(NamedTuple):
    areas: Sequence[tuple[Span, str]]
    """Each kind has a name and the path of its area."""
    columns: Sequence[Shape]
    marks: Sequence[tuple[float, Span]]
    legend: Sequence[tuple[Span, str]]
    levels: Sequence[tuple[float, str]]
    ends: tuple[str, str]
    basis_note: str


def stacks(chart: StackChart) -> Stacks:
    columns = stack_columns(
        chart, range(1, len(chart.turns) + 1), min(len(chart.turns), _MOST_COLUMNS)
    )
    peak = max(column.size for column in columns) or 1
    threshold = chart.threshold if chart.threshold and chart.threshold < peak * 1.5 else 0
    top = max(peak, threshold)
    step = 100 / len(columns)
    tops = [
        dict(zip(Kind, accumulate(c.kinds.get(k, 0) for k in Kind), strict=True)) for c in columns
    ]
    present = [kind for kind in Kind if any(column.kinds.get(kind) for column in columns)]
    # Each area reaches down to zero, and the next one is drawn over it.
    areas = [
        (wording.kind_name(kind), _area([100 - each[kind] / top * 100 for each in tops], step))
        for kind in reversed(present)
    ]
    marks = [((at + 0.5) * step, c.marks[0]) for at, c in enumerate(columns) if c.marks]
    used = {mark for _, mark in marks}
    return Stacks(
        areas,
        [
            Shape(Box(at * step, 0, step, 100), Tone.PLAIN, _tip(c, chart))
            for at, c in enumerate(columns)
        ],
        marks,
        [(sign, name) for name, sign in TURN_MARKS.items() if sign in used],
        _level_lines(peak, threshold, top),
        ("turn 1", f"turn {len(chart.turns):,}" if chart.turns[1:] else ""),
        _basis_note(chart),
    )


def _level_lines(peak: int, threshold: int, top: int) -> list[tuple[float, str]]:
    """Two lines whose labels would overlap become one."""
    peak_y, threshold_y = (100 - tokens / top * 100 for tokens in (peak, threshold))
    peak_label = f"peak {numbers.rounded(peak)}"
    if not threshold:
        return [(peak_y, peak_label)]
    threshold_label = f"compacts at {numbers.rounded(threshold)}"
    if abs(threshold_y - peak_y) > _LABEL_HEIGHT:
        return [(threshold_y, threshold_label), (peak_y, peak_label)]
    return [(threshold_y, f"{threshold_label}; {peak_label}")]


def _basis_note(chart: StackChart) -> str:
    if all(turn.reported is None for turn in chart.turns):
        return "The log reports no totals, so these are ctxscope's own figures."
    return "The provider reported the totals, and ctxscope split them."


def _area(heights: Sequence[float], step: float) -> str:
    points = (f"V{y:.1f}H{(at + 1) * step:.2f}" for at, y in enumerate(heights))
    return f"M0 100{''.join(points)}V100Z"


def _tip(column: StackColumn, chart: StackChart) -> str:
    kinds = sorted(column.kinds.items(), key=lambda item: -item[1])[:_KINDS_IN_A_TIP]
    named = ", ".join(f"{KIND_STYLES[k].name.lower()} {numbers.rounded(n)}" for k, n in kinds)
    mark = "~" if chart.turns[column.largest - 1].reported is None else ""
    marked = [name for name, sign in TURN_MARKS.items() if sign in column.marks]
    events = f" Here: {wording.and_list(marked)}." if marked else ""
    return f"Turn {column.largest:,} held {mark}{column.size:,} tokens: {named}.{events}"


def days(chart: DayChart) -> list[Shape]:
    first, peak = min(chart.costs), max(chart.costs.values())
    count = max((max(chart.costs) - first).days + 1, 7)
    return [
        Shape(
            Box(
                (day - first) / timedelta(count) * 100,
                100 - cost / peak * 100,
                88 / count,
                cost / peak * 100,
            ),
            Tone.ACCENT,
            f"{day} cost {numbers.dollars(cost)}.",
        )
        for day, cost in sorted(chart.costs.items())
    ]


def strip(chart: DocumentChart) -> Iterator[Shape]:
    for track in (track for track in chart.tracks if isinstance(track, PartsTrack)):
        x = 0.0
        for kind, run in groupby(part.kind for part in map_parts(track.parts, _DOCUMENT_CELLS)):
            width = len(list(run)) * 100 / _DOCUMENT_CELLS
            yield Shape(Box(x, 0, width, 100), kind, KIND_STYLES[kind].name)
            x += width


def pins(chart: DocumentChart) -> list[tuple[float, Span]]:
    """Of marks in one place, the last is kept."""
    marks = (m for track in chart.tracks if isinstance(track, MarksTrack) for m in track.marks)
    places = {round(mark.start / max(chart.scale, 1) * _MOST_MARKS): mark.sign for mark in marks}
    return [(1 + place * 98 / _MOST_MARKS, sign) for place, sign in places.items()]


class Tile(NamedTuple):
    shape: Shape
    figure: str
    opens: str | None


class Level(NamedTuple):
    """The map shows one level at a time. An id is its parent's, a dash and a number."""

    id: str
    name: str
    tiles: Sequence[Tile]


def levels(chart: CostMap) -> Iterator[Level]:
    whole = sum(tile.weight for tile in chart.tiles)

    def level(id_: str, name: str, inside: Sequence[CostTile]) -> Iterator[Level]:
        shown = _largest(inside, _MOST_TILES[id_.count("-")])
        boxes = _squarified([tile.weight for tile in shown], Box(0, 0, 100 * _MAP_ASPECT, 100))
        tiles = []
        for at, (tile, box) in enumerate(zip(shown, boxes, strict=True)):
            amount = (
                numbers.dollars(tile.weight)
                if chart.is_priced
                else f"{numbers.rounded(round(tile.weight))} tokens"
            )
            figure = f"{amount} · {numbers.share(tile.weight, whole)}"
            stretched = box._replace(x=box.x / _MAP_ASPECT, width=box.width / _MAP_ASPECT)
            shape = Shape(
                stretched, tile.name.colour, f"{tile.name.text}: {figure}", tile.name.text
            )
            opens = f"{id_}-{at}" if any(each.weight > 0 for each in tile.inside) else None
            tiles.append(Tile(shape, figure, opens))
            yield from level(opens, tile.name.text, tile.inside) if opens else ()
        yield Level(id_, name, tiles)

    return level("m", "Everything", chart.tiles)


def _largest(tiles: Sequence[CostTile], limit: int) -> list[CostTile]:
    kept = [tile for tile in tiles if tile.weight > 0]
    if len(kept) <= limit:
        return kept
    rest = kept[limit - 1 :]
    others = CostTile(Span(f"{len(rest):,} others", Tone.MUTED), sum(t.weight for t in rest))
    return [*kept[: limit - 1], others]


def _squarified(weights: Sequence[float], room: Box) -> Iterator[Box]:
    """Lay rows along the room's shorter side, and end each before it gets less square."""
    scale = room.width * room.height / (sum(weights) or 1)
    areas = [max(weight * scale, 1e-9) for weight in weights]
    while areas:
        side = max(min(room.width, room.height), 1e-9)
        count = 1
        while count < len(areas):
            if _worst_aspect(areas[: count + 1], side) > _worst_aspect(areas[:count], side):
                break
            count += 1
        row, areas = areas[:count], areas[count:]
        depth = sum(row) / side
        is_wide = room.width >= room.height
        for start, area in zip(accumulate(row, initial=0), row, strict=False):
            along, length = start / depth, area / depth
            yield (
                Box(room.x, room.y + along, depth, length)
                if is_wide
                else Box(room.x + along, room.y, length, depth)
            )
        dx, dy = (depth, 0) if is_wide else (0, depth)
        room = Box(room.x + dx, room.y + dy, room.width - dx, room.height - dy)


def _worst_aspect(row: Sequence[float], side: float) -> float:
    depth = sum(row) / side
    return max(max(depth**2 / area, area / depth**2) for area in row)
