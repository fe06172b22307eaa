"""A document, the fate of each stretch of it, and what a compaction would leave."""

from collections.abc import Iterator
from dataclasses import replace

from rich.text import Text

from ctxscope.analysis.forecast import Forecast
from ctxscope.model.compaction import Fate
from ctxscope.model.document import Part
from ctxscope.model.vocabulary import Basis, Kind
from ctxscope.report import figures
from ctxscope.report.cells import map_parts
from ctxscope.tui.charts.strips import Cell, joined, scaled_map
from ctxscope.tui.theme import Ink

_MARGIN = 6
_LETTERS = dict(zip(Fate, "=r?cx", strict=True))


def sign(fate: Fate, ink: Ink) -> Cell:
    styles = (ink.good, ink.accent, ink.warning, ink.muted, ink.bad)
    return "━" if ink.coloured else _LETTERS[fate], styles[list(Fate).index(fate)]


def legend(forecast: Forecast, ink: Ink) -> Text:
    fates = (fate for fate in Fate if forecast.tokens(fate))
    return Text("  ").join(Text.assemble(sign(fate, ink), f" {fate}") for fate in fates)


def lines(forecast: Forecast, ink: Ink, width: int) -> Iterator[Text]:
    cells = max(width - _MARGIN, 1)
    parts = [outcome.part for outcome in forecast.outcomes]
    scale = sum(part.tokens for part in parts)
    fates = {id(outcome.part): outcome.fate for outcome in forecast.outcomes}
    expected = figures.tokens(forecast.expected, Basis.ESTIMATED)
    after = Text.assemble(scaled_map([*_afterwards(forecast)], scale, cells, ink))
    after.truncate(max(cells - len(expected) - 19, 1))
    strips = {
        "now": scaled_map(parts, scale, cells, ink),
        "fate": joined(sign(fates[id(part)], ink) for part in map_parts(parts, cells)),
        "after": after.append(f" {expected}", ink.strong).append(" tokens, estimated", ink.muted),
    }
    for name, strip in strips.items():
        yield Text.assemble((name.ljust(_MARGIN), ink.muted), strip)


def _afterwards(forecast: Forecast) -> Iterator[Part]:
    """What returns, and then the summary."""
    start = 0
    for outcome in forecast.outcomes:
        if outcome.returning:
            yield replace(outcome.part, start=start, tokens=outcome.returning)
            start += outcome.returning
    for outcome in forecast.outcomes[:1]:
        yield replace(outcome.part, kind=Kind.SUMMARY, start=start, tokens=forecast.summary)
