"""This draws a report's `DocumentChart` in the TUI's colours."""

from collections.abc import Iterator

from rich.text import Text

from ctxscope.model.enums import Kind
from ctxscope.report.charts.data import DocumentChart, PartsTrack
from ctxscope.report.charts.draw import draw_track, margin_and_cells, track_length
from ctxscope.tui.charts.strips import cell_of, joined, map_cells, map_strip
from ctxscope.tui.theme import Palette


def lines(chart: DocumentChart, palette: Palette, width: int) -> Iterator[Text]:
    margin, cells = margin_and_cells(chart, width)
    for track in chart.tracks:
        label = (track.label.ljust(margin), palette.muted)
        if isinstance(track, PartsTrack):  # Here a cell can show two parts, by its halves.
            parts = map_cells(track.parts, track_length(track, chart.scale, cells), palette)
            yield Text.assemble(label, map_strip(parts, palette), f" {track.caption}".rstrip())
        else:
            spans = draw_track(track, chart.scale, cells)
            yield Text.assemble(label, joined(cell_of(span, palette) for span in spans))


def legend(chart: DocumentChart, palette: Palette) -> Text:
    return Text("  ").join(
        Text.assemble(
            palette.swatch(sign) if isinstance(sign, Kind) else cell_of(sign, palette), f" {name}"
        )
        for sign, name in chart.legend
    )
