"""`diff`: what changed between two documents, and what that did to the prompt cache."""

from collections.abc import Iterator, Sequence

from rich.cells import chop_cells

from ctxscope.analysis.comparison import Change, Diff
from ctxscope.model.document import Document, Part
from ctxscope.model.text import printable
from ctxscope.model.vocabulary import Basis, Kind
from ctxscope.report import cells, common, figures, phrases, wording
from ctxscope.report.blocks import Block, Drawing, Gap, Heading, Hint, Say, Table, View, more
from ctxscope.report.lines import BOLD, DIM, Cell, Line

_CHANGES, _PATCHES, _PATCH_LINES, _ROWS_OF_A_LINE = 12, 3, 12, 3
_COLOURS = {"+": common.GOOD, "-": common.BAD, "~": common.WARY, ">": common.WARY}


def render(diff: Diff, view: View) -> Iterator[Block]:
    yield from _title(diff)
    if not diff.changes:
        yield Heading(f"No difference in {figures.plural(diff.unchanged, 'part')}")
    else:
        yield from (Gap(), Drawing(list(_maps(diff, view.width))), Gap())
    yield from _cache(diff, view)
    if diff.changes:
        yield from _changes(diff, view)
        yield from _kinds(diff)
        yield from () if view.shared else _patches(diff, view)
    yield from common.small_print(diff.b, *_caveats(diff))
    if any(change.kind is Kind.SUMMARY and change.after for change in diff.changes):
        yield Hint("See which directives left", wording.command("compaction", wording.ref(diff.b)))


def _title(diff: Diff) -> Iterator[Block]:
    a, b = diff.a, diff.b
    if a.source == b.source:
        yield Say(f"{b.agent} · {b.model} · turn {a.turn:,} → turn {b.turn:,}", BOLD)
    else:
        yield Say(f"A: {a.source} · {wording.heading(a)}", BOLD)
        yield Say(f"B: {b.source} · {wording.heading(b)}", BOLD)
    bases = wording.total_basis(a), wording.total_basis(b)
    yield Say(
        f"{figures.tokens(a.total, bases[0])} → {figures.tokens(b.total, bases[1])} tokens "
        f"({phrases.delta(b.total - a.total)}), {' and '.join(dict.fromkeys(bases))}"
    )


def _caveats(diff: Diff) -> Iterator[str]:
    if diff.a.tokenizer != diff.b.tokenizer:
        yield f"A is {wording.method(diff.a)}, so the same text can differ in size."
    if diff.delta != diff.b.total - diff.a.total:
        yield "The parts count to more than was reported, so their total differs from the above."


def _maps(diff: Diff, width: int) -> Iterator[Line]:
    """Both on one scale. A change always gets a cell."""
    is_one_session = diff.a.source == diff.b.source
    names = [f"{diff.a.turn}", f"{diff.b.turn}"] if is_one_session else ["A", "B"]
    margin = max(map(len, names)) + 2
    before = [(change.change, change.before) for change in diff.changes if change.before]
    after = [(change.change, change.after) for change in diff.changes if change.after]
    for name, document, changed in ((names[0], diff.a, before), (names[1], diff.b, after)):
        yield [f"{name:>{margin}} ", *_map(diff, document, changed, width - margin - 1)]
    legend = "= prefix  . same  ~ changed  > moved  - removed  + added"
    yield [" " * (margin + 1), (legend, DIM)]


def _map(
    diff: Diff, document: Document, changed: Sequence[tuple[str, Part]], room: int
) -> list[Cell]:
    scale = max(diff.a.size, diff.b.size, 1)
    length = cells.cell_at(max(document.size - 1, 0), scale, room) + 1
    shared = length if diff.shared_prefix >= document.size else diff.shared_prefix * room // scale
    row: list[Cell] = [("=" if at < shared else ".", DIM) for at in range(length)]
    for change, sign in phrases.CHANGE_SIGNS.items():
        spans = ((part.start, part.tokens) for each, part in changed if each == change)
        for at in cells.covered(spans, scale, room):
            row[min(at, length - 1)] = (sign, _COLOURS[sign])
    return row


def _cache(diff: Diff, view: View) -> Iterator[Block]:
    prefix = figures.tokens(diff.shared_prefix, diff.b.basis)
    if diff.changes:
        yield Say(f"Shared prefix: {prefix} tokens. Nothing after it can come from the cache.")
    if miss := diff.cache_miss:
        edit = miss.edit
        cause = edit.told(view.name(edit.part)) if edit and edit.part else miss.cause
        yield Say(f"{phrases.cache_miss(miss)}: {cause}.", common.WARY)
    if diff.shrank:
        yield Say(phrases.SHRANK, common.WARY)


def _changes(diff: Diff, view: View) -> Iterator[Block]:
    found = [str(change.change) for change in diff.changes]
    counts = (f"{found.count(name):,} {name}" for name in phrases.CHANGE_SIGNS if name in found)
    yield Heading(f"Parts: {', '.join(counts)}, {diff.unchanged:,} unchanged")
    shown = _most_telling(diff.changes, view)
    rows: list[list[Cell]] = []
    for change in shown:
        part, sign = change.after or change.before, phrases.CHANGE_SIGNS[change.change]
        assert part
        mark = change.change if view.shared else (sign, _COLOURS[sign])
        delta = phrases.delta(change.delta, part.basis)
        rows.append([mark, delta, common.kind_name(change.kind), view.name(part)])
    yield Table(["", "tokens", "kind", "part"], rows, "<><*")
    yield from more(diff.changes, shown, "smaller changes")


def _most_telling(changes: Sequence[Change], view: View) -> list[Change]:
    """Edits before the largest additions and removals, and then in the document's order."""
    ranked = sorted(changes, key=lambda each: (not _is_edit(each), -abs(each.delta)))
    chosen = set(map(id, view.fold(ranked, _CHANGES)))
    return [change for change in changes if id(change) in chosen]


def _is_edit(change: Change) -> bool:
    return bool(change.before and change.after and change.before.text != change.after.text)


def _kinds(diff: Diff) -> Iterator[Block]:
    yield Heading("Net by kind")
    parts = ((each.kind, each.after or each.before) for each in diff.changes)
    estimated = {kind for kind, part in parts if part and part.basis is Basis.ESTIMATED}
    rows: list[list[Cell]] = [
        [
            common.kind_name(kind),
            phrases.delta(net, Basis.ESTIMATED if kind in estimated else Basis.COUNTED),
        ]
        for kind, net in diff.kinds.items()
    ]
    total = phrases.delta(diff.delta, wording.total_basis(diff.b))
    yield Table(["kind", "tokens"], [*rows, [("Total", BOLD), (total, BOLD)]], "<>")


def _patches(diff: Diff, view: View) -> Iterator[Block]:
    edits = list(filter(_is_edit, diff.changes))
    shown = view.fold(edits, _PATCHES)
    for change in shown:
        lines = (change.patch or "").split("\n")
        kept = view.fold(lines, _PATCH_LINES)
        yield Heading(change.label)
        yield Drawing([row for line in kept for row in _patch_rows(line, view)])
        yield from more(lines, kept, "more lines")
    yield from more(edits, shown, "more changed texts")


def _patch_rows(line: str, view: View) -> Iterator[Line]:
    """A long line is continued, since the difference may lie at its end."""
    pieces = chop_cells(printable(line[1:]).expandtabs(4), view.width - 3) or [""]
    shown = view.fold(pieces, _ROWS_OF_A_LINE)
    style = _COLOURS.get(line[:1], DIM)
    for at, piece in enumerate(shown):
        yield ["  ", ((" " if at else line[:1]) + piece, style)]
    if len(shown) < len(pieces):
        yield ["   ", ("… --all prints the whole line", DIM)]
