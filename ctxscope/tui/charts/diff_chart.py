"""Two documents on one scale, with what differs marked between them."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from ctxscope.analysis.comparison import Diff
from ctxscope.model.document import Document
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis
from ctxscope.report import figures, phrases, wording
from ctxscope.report.cells import cell_at, covered
from ctxscope.report.palette import LOOKS
from ctxscope.tui.charts.strips import BLANK, Axis, Cell, joined, scaled_map
from ctxscope.tui.theme import Ink
from ctxscope.tui.widgets.canvas import fitting

HEIGHT = 6

_FIGURES = 10


def sign(change: str, ink: Ink) -> Cell:
    styles = {"added": ink.good, "removed": ink.bad, "changed": ink.warning}
    return phrases.CHANGE_SIGNS[change], styles.get(change, ink.accent)


def legend(ink: Ink) -> Text:
    return Text("  ").join(
        Text.assemble(sign(change, ink), f" {change}") for change in phrases.CHANGE_SIGNS
    )


def lines(diff: Diff, ink: Ink, width: int) -> Iterator[Text]:
    margin = len(f"{max(diff.a.turn, diff.b.turn):,}") + 1
    cells, scale = max(width - margin - _FIGURES, 1), max(diff.a.size, diff.b.size)
    yield _totals(diff, ink)
    yield _map(diff.a, ink, scale, cells, margin)
    yield Text.assemble(" " * margin, _marks(diff, ink, scale, cells))
    yield _map(diff.b, ink, scale, cells, margin)
    yield Text.assemble(" " * margin, _prefix(diff, ink, scale, cells, width - margin))
    yield _nets(diff, ink, width)


def notes(diff: Diff, ink: Ink, console: Console, width: int) -> Iterator[Text]:
    found = []
    if miss := diff.cache_miss:
        found.append(f"{phrases.cache_miss(miss)}: {miss.cause}")
    if diff.shrank:
        found.append(phrases.SHRANK)
    for note in found:
        yield from Text(one_line(note), ink.warning).wrap(console, max(width, 20))


def _map(document: Document, ink: Ink, scale: int, cells: int, margin: int) -> Text:
    strip = scaled_map(document.parts, scale, cells, ink)
    total = figures.tokens(document.total, wording.total_basis(document))
    return Text.assemble((f"{document.turn:<{margin},}", ink.muted), strip, f" {total}")


def _nets(diff: Diff, ink: Ink, width: int) -> Text:
    """The largest that fit."""
    nets = (
        Text.assemble(
            ink.swatch(kind), (f" {LOOKS[kind].name} ", ink.muted), phrases.delta(net, diff.b.basis)
        )
        for kind, net in sorted(diff.kinds.items(), key=lambda item: -abs(item[1]))
        if net
    )
    return fitting(nets, Text("  "), width)


def _totals(diff: Diff, ink: Ink) -> Text:
    bases = {wording.total_basis(document) for document in (diff.a, diff.b)}
    basis = max(bases, key=list(Basis).index)
    total = phrases.delta(diff.b.total - diff.a.total, basis)
    line = Text.assemble((total, ink.strong), (f" tokens, {basis}", ink.muted))
    for name in ("added", "removed", "changed"):
        if deltas := [change.delta for change in diff.changes if change.change == name]:
            line.append(f"  {name} ", ink.muted)
            line.append(phrases.delta(sum(deltas), diff.b.basis), sign(name, ink)[1])
    return line


def _marks(diff: Diff, ink: Ink, scale: int, cells: int) -> Text:
    """Removed parts lie where they were in the base, and others where they are now."""
    marks = [BLANK] * cells
    for name in ("removed", "moved", "added", "changed"):
        parts = (each.after or each.before for each in diff.changes if each.change == name)
        for x in covered(((part.start, part.tokens) for part in parts if part), scale, cells):
            marks[x] = sign(name, ink)
    return joined(marks)


def _prefix(diff: Diff, ink: Ink, scale: int, cells: int, width: int) -> Text:
    axis, x = Axis(max(width, cells)), cell_at(diff.shared_prefix, scale, cells)
    axis.put(x, "▲", ink.strong)
    size = figures.tokens(diff.shared_prefix, diff.b.basis)
    words = f" the shared prefix ends at {size}"
    if not axis.beside(x, f"{words}: no cache can serve the rest ", ink.muted):
        axis.beside(x, f"{words} ", ink.muted)
    return joined(axis.cells)
