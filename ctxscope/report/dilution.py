"""`dilution`: the document's map over the prior, and where each directive sits in it."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from ctxscope.analysis import prior
from ctxscope.analysis.dilution import Dilution, Reading, index_at, index_range
from ctxscope.analysis.trace import Trace
from ctxscope.model.document import Document
from ctxscope.model.vocabulary import Basis, WindowSource
from ctxscope.report import cells, common, figures, grid, phrases, sightings, states
from ctxscope.report.blocks import Block, Drawing, Gap, Heading, Quote, Say, View, more
from ctxscope.report.lines import BOLD, DIM, Cell, Line
from ctxscope.report.palette import LOOKS

_MARGIN = 8
_HEIGHTS = "▁▂▃▄▅▆▇█"
_HIGHEST_INDEX = 0.683
"""The strip's scale is fixed: stretching it would make the middle look worse than it is."""
_HEAT = {"low": common.GOOD, "raised": common.WARY, "high": common.BAD}
_SEVERAL = "*"


def render(dilution: Dilution, thinning: Trace | None, view: View) -> Iterator[Block]:
    document, groups = dilution.document, list(states.groups(dilution, view))
    present = [each for _, _, shown in groups for each in shown if each.presence]
    marks = {each.directive.key: mark for each, mark in zip(present, ascii_lowercase, strict=False)}
    yield from common.title(document)
    yield from (Gap(), Drawing(list(_map(document, present, marks, view))), Gap())
    yield Say(_range(document), DIM)
    for heading, readings, shown in groups:
        yield heading
        yield from (_reading(each, marks, document.basis) for each in shown)
        yield from more(readings, shown)
    if thinning:
        yield from (Heading("How one directive's share thins"), Quote(thinning.text), Gap())
        yield from sightings.table(thinning, view)
    yield from states.closing(dilution, phrases.PRIOR, phrases.DEPTH)


def _map(
    document: Document, present: Sequence[Reading], marks: dict[str, str], view: View
) -> Iterator[Line]:
    room = view.width - _MARGIN
    kinds = [part.kind for part in cells.map_parts(document.parts, room)]
    yield [
        _name("parts"),
        *(("█", LOOKS[k].colour) if view.colour else LOOKS[k].letter for k in kinds),
    ]
    indexes = [index_at(document, (at + 0.5) / room) for at in range(room)]
    if None not in indexes:
        yield [_name("prior"), *(_heat(index or 0) for index in indexes)]
    row = _marks(document, present, marks, room)
    if present:
        yield [_name("rules"), (row, BOLD)]
    low, high = (round(bound * room) for bound in prior.MIDDLE)
    middle = f"├{' middle '.center(high - low - 2, '─')}┤"
    yield [_name(""), (f"{'0':{low}}{middle}{figures.rounded(document.size):>{room - high}}", DIM)]
    yield from _legend(document, room, view.colour, _SEVERAL in row)


def _name(row: str) -> Cell:
    return f"  {row}".ljust(_MARGIN), DIM


def _heat(index: float) -> Cell:
    height = min(int(index / _HIGHEST_INDEX * len(_HEIGHTS)), len(_HEIGHTS) - 1)
    return _HEIGHTS[height], _HEAT[prior.band(index)]


def _marks(document: Document, present: Sequence[Reading], marks: dict[str, str], room: int) -> str:
    row = [" "] * room
    for each in present:
        assert each.presence
        at = cells.cell_at(each.presence.last.before, document.size, room)
        row[at] = marks.get(each.directive.key, "•") if row[at] == " " else _SEVERAL
    return "".join(row).rstrip()


def _legend(document: Document, room: int, colour: bool, crowded: bool) -> Iterator[Line]:
    entries = [(grid.swatch(kind, colour), LOOKS[kind].name) for kind in document.kinds]
    line, used = [_name("")], 0
    for swatch, name in [*entries, *[(_SEVERAL, "Several rules")] * crowded]:
        if used + len(name) + 2 > room:
            yield line
            line, used = [_name("")], 0
        line += ["  " if used else "", swatch, (f" {name}", DIM)]
        used += len(name) + 4
    yield line


def _range(document: Document) -> str:
    if ends := index_range(document):
        low, high = map(phrases.index, ends)
        return f"The index (a prior) runs from {low} to {high} along this document."
    if document.window_source is WindowSource.GUESS:
        return "No index: the window is a guess. Set it with --window."
    return f"No index: its curves start at {prior.SHORTEST:,} tokens."


def _reading(reading: Reading, marks: dict[str, str], basis: Basis) -> Quote:
    directive, presence = reading.directive, reading.presence
    source = phrases.source(directive)
    if not presence:
        return Quote(directive.text, [f"{source} · {phrases.state(reading)}"], common.LOST)
    copies = f" · {presence.copies:,} copies" if presence.copies > 1 else ""
    index = "" if presence.index is None else f" · index {phrases.index(presence.index)} (prior)"
    measured = (
        f"share {phrases.share(presence.share)}",
        f"depth {presence.last.depth:.2f}{' (middle)' if presence.middle else ''}",
        f"{figures.tokens(presence.last.since, basis)} tokens and "
        f"{figures.plural(presence.turns_since, 'turn')} since",
    )
    notes = [source + copies + index, " · ".join(measured)]
    return Quote(directive.text, notes, (marks.get(directive.key, "•"), BOLD))
