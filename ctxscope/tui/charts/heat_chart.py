"""The dilution index along a document, with the directives marked."""

from collections.abc import Iterator

from rich.style import Style
from rich.text import Text

from ctxscope.analysis import prior
from ctxscope.analysis.dilution import Dilution, Reading, index_at, index_range
from ctxscope.model.vocabulary import WindowSource
from ctxscope.report import phrases
from ctxscope.report.cells import cell_at
from ctxscope.tui.charts.strips import EIGHTHS, Axis, joined, scaled_map
from ctxscope.tui.theme import Ink

_MARGIN = 6


def heat(index: float, ink: Ink) -> Style:
    """One scale for every document, so that a shallow curve looks shallow."""
    return ink.heat(round(index / prior.HIGH, 2))


def span(dilution: Dilution) -> str:
    document = dilution.document
    if ends := index_range(document):
        return f"index {phrases.index(ends[0])} to {phrases.index(ends[1])}"
    if document.window_source is WindowSource.GUESS:
        return "no index, since the window is a guess; set it with --window"
    return f"no index for a document under {prior.SHORTEST:,} tokens"


def lines(dilution: Dilution, chosen: Reading | None, ink: Ink, width: int) -> Iterator[Text]:
    document, cells = dilution.document, max(width - _MARGIN, 1)
    strip = scaled_map(document.parts, document.size, cells, ink)
    yield Text.assemble(("parts".ljust(_MARGIN), ink.muted), strip)
    indexes = [index_at(document, (x + 0.5) / cells) for x in range(cells)]
    strip = joined(
        ("·", ink.faint) if index is None else (_block(index), heat(index, ink))
        for index in indexes
    )
    yield Text.assemble(("prior".ljust(_MARGIN), ink.muted), strip)
    axis = Axis(cells)
    for reading in [*dilution.readings, chosen]:
        if reading and reading.presence:
            mark = ("▲", ink.strong) if reading is chosen else ("△", ink.muted)
            axis.put(cell_at(reading.presence.last.before, document.size, cells), *mark)
    yield Text.assemble(("rules".ljust(_MARGIN), ink.muted), joined(axis.cells))


def _block(index: float) -> str:
    return EIGHTHS[min(max(round(index / prior.HIGH * 8), 1), 8)]
