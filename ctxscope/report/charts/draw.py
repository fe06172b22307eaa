"""These functions draw charts as rows of character cells, for the terminal and the TUI alike."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

from ctxscope.model.enums import Kind
from ctxscope.report import numbers
from ctxscope.report.charts.cells import cell_at, covered, map_parts
from ctxscope.report.charts.data import (
    FREE,
    FULL,
    RESERVED,
    CurveTrack,
    DayChart,
    DocumentChart,
    LevelChart,
    MarksTrack,
    PartsTrack,
    PointerTrack,
    RangeTrack,
    Track,
    WindowGrid,
)
from ctxscope.report.palette import Span, Tone

EIGHTHS = " ▁▂▃▄▅▆▇█"
_BLANK = Span(" ")
_ROOM_BESIDE_DAYS = 54
_LEVEL_ROWS = 5


def margin_and_cells(chart: DocumentChart, width: int) -> tuple[int, int]:
    """Return the room for the tracks' labels, and the cells that are left beside any caption."""
    margin = max(len(track.label) for track in chart.tracks) + 1
    captions = [track.caption for track in chart.tracks if isinstance(track, PartsTrack)]
    caption_room = max((len(caption) + 1 for caption in captions if caption), default=0)
    return margin, max(width - margin - caption_room, 1)


def track_length(track: PartsTrack, scale: int, cells: int) -> int:
    size = sum(part.tokens for part in track.parts)
    return cell_at(max(size - 1, 0), scale, cells) + 1


def draw_track(track: Track, scale: int, cells: int) -> list[Span]:
    match track:
        case PartsTrack():
            parts = map_parts(track.parts, track_length(track, scale, cells))
            return [Span("█", part.kind) for part in parts]
        case MarksTrack():
            return _marks(track, scale, cells)
        case CurveTrack():
            values = (track.value_at((cell + 0.5) / cells) for cell in range(cells))
            return [Span(_height(value / track.top), track.tone_of(value)) for value in values]
        case PointerTrack():
            return _pointer(track, scale, cells)
        case RangeTrack():
            return _range(track, scale, cells)


def _marks(track: MarksTrack, scale: int, cells: int) -> list[Span]:
    row = [_BLANK] * cells
    for mark in track.marks:
        for cell in covered([(mark.start, mark.tokens)], scale, cells):
            row[cell] = mark.sign
    while row and row[-1] is _BLANK:
        row.pop()
    return row


def _height(fraction: float) -> str:
    return EIGHTHS[min(int(fraction * 8) + 1, 8)]


def _pointer(track: PointerTrack, scale: int, cells: int) -> list[Span]:
    """Put the text on whichever side of the pointer has more room."""
    cell = cell_at(track.token, scale, cells)
    pointer = Span("▲", Tone.STRONG)
    if cell > max(cells // 2, len(track.text)):
        return [Span(f"{track.text} ".rjust(cell), Tone.MUTED), pointer]
    return [Span(" " * cell), pointer, Span(f" {track.text}", Tone.MUTED)]


def _range(track: RangeTrack, scale: int, cells: int) -> list[Span]:
    start = round(track.start * cells)
    end = round(track.end * cells)
    bracket = f"├{f' {track.text} '.center(end - start - 2, '─')}┤"
    return [
        Span("0".ljust(start) + bracket + numbers.rounded(scale).rjust(cells - end), Tone.MUTED)
    ]


def draw_days(chart: DayChart, width: int) -> list[Span]:
    """Draw the bars between the first day and the last. A bar may sum several days."""
    first, last = min(chart.costs), max(chart.costs)
    days = (last - first).days + 1
    days_a_bar = -(-days // max(width - _ROOM_BESIDE_DAYS, 10))
    sums = [0.0] * -(-days // days_a_bar)
    for day, cost in chart.costs.items():
        sums[(day - first).days // days_a_bar] += cost
    peak = max(sums)
    bars = (Span(_height(cost / peak), Tone.ACCENT) if cost else FREE for cost in sums)
    unit = "a day" if days_a_bar == 1 else f"in {days_a_bar:,} days"
    ending = f" {last} · up to {numbers.dollars(peak)} {unit}"
    return [Span(f"{first} ", Tone.MUTED), *bars, Span(ending, Tone.MUTED)]


def draw_levels(chart: LevelChart, width: int) -> Iterator[list[Span]]:
    """Each column shows the level at its end."""
    start, top = chart.levels[0][0], max(level for _, level in chart.levels) or 1
    labels = [numbers.rounded(top), *[""] * (_LEVEL_ROWS - 2), "0"]
    margin = len(labels[0]) + 1
    cells = width - margin
    columns: list[int] = []
    for (_, level), (until, _) in pairwise([*chart.levels, (chart.end, 0)]):
        reached = min(int((until - start) / (chart.end - start) * cells), cells - 1)
        columns += [level] * (reached - len(columns))
    columns += [chart.levels[-1][1]] * (cells - len(columns))
    heights = [math.ceil(level / top * _LEVEL_ROWS * 8) for level in columns]
    for row, label in zip(reversed(range(_LEVEL_ROWS)), labels, strict=True):
        bars = "".join(EIGHTHS[max(min(height - row * 8, 8), 0)] for height in heights)
        yield [Span(f"{label} ".rjust(margin), Tone.MUTED), Span(bars, Kind.INSTRUCTIONS)]
    first, last = f"{start:%Y-%m-%d}", f"{chart.end:%Y-%m-%d}"
    yield [Span(" " * margin + first + last.rjust(cells - len(first)), Tone.MUTED)]


def draw_grid(grid: WindowGrid, count: int) -> list[Span]:
    def cells_up_to(tokens: int) -> int:
        return min(round(count * tokens / grid.window), count)

    shares = apportion(grid.kinds, cells_up_to(sum(grid.kinds.values())))
    filled = [Span(FULL, kind) for kind, share in shares.items() for _ in range(share)]
    filled += [FREE] * (cells_up_to(grid.usable) - len(filled))
    return filled + [RESERVED] * (count - len(filled))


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
