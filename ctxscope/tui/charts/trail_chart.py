"""A traced text's share of the document, turn by turn."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.text import Text

from ctxscope.analysis.trace import Sighting, Trace
from ctxscope.report import phrases
from ctxscope.tui.charts.strips import Axis, Cell, bars, joined
from ctxscope.tui.theme import Ink

_EVENTS = {"entered": "●", "lost": "✗", "returned": "●"}


def sign(event: str, ink: Ink) -> Cell:
    return _EVENTS[event], ink.bad if event == "lost" else ink.good


def span(trace: Trace) -> str:
    held = [each for each in trace.sightings if each.share is not None]
    ends = [max(held, key=lambda each: each.share or 0), held[-1]] if held else []
    words = (f"{phrases.share(each.share or 0)} on turn {each.turn:,}" for each in ends)
    return " → ".join(dict.fromkeys(words))


def lines(trace: Trace, turn: int, ink: Ink, width: int, height: int) -> Iterator[Text]:
    """Bars from zero, and under them the events and the chosen turn."""
    sightings = trace.sightings
    firsts = [x * len(sightings) // width for x in range(width + 1)]
    groups = [sightings[a : max(b, a + 1)] for a, b in pairwise(firsts)]
    peak = max(each.share or 0 for each in sightings) or 1
    yield from bars([_column(group, peak, ink) for group in groups], max(height - 1, 1))
    places = {each.turn: x for x in reversed(range(width)) for each in groups[x]}
    axis = Axis(width)
    if turn in places:
        axis.put(places[turn], "▲", ink.strong)
    for event in trace.events:
        axis.put(places[event.turn], *sign(event.event, ink))
    for event in trace.events:
        x, (_, style) = places[event.turn], sign(event.event, ink)
        if not axis.label(x + 1, f"{event.turn} {event.event}", style, attached=True):
            axis.label(x + 1, str(event.turn), style, attached=True)
    if turn in places and axis.cells[places[turn]][0] == "▲":
        axis.beside(places[turn], str(turn), ink.strong)
    yield joined(axis.cells)


def _column(group: Sequence[Sighting], peak: float, ink: Ink) -> tuple[float, Cell]:
    best = max(group, key=lambda each: each.share or 0)
    if best.kind is None:
        return 0, ("·", ink.muted)
    return (best.share or 0) / peak, ("▁", ink.kind(best.kind))
