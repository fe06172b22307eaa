"""`diff` reports what changed between two documents, and what that did to the prompt cache."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ctxscope.analysis.diff import Change, ChangeKind, Diff
from ctxscope.model.basis import Basis, combine
from ctxscope.model.document import Document
from ctxscope.model.enums import Kind
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Block,
    Bullets,
    Chart,
    Column,
    Gap,
    Heading,
    Hint,
    Paragraph,
    Patch,
    RenderOptions,
    Row,
    Table,
    not_shown,
    number_column,
)
from ctxscope.report.charts.data import (
    DocumentChart,
    LegendEntry,
    Mark,
    MarksTrack,
    PartsTrack,
    PointerTrack,
    Track,
)
from ctxscope.report.palette import Span, Tone

if TYPE_CHECKING:
    from ctxscope.budgets.review import Review

SIGNS = {
    ChangeKind.ADDED: Span("+", Tone.GOOD),
    ChangeKind.REMOVED: Span("-", Tone.BAD),
    ChangeKind.CHANGED: Span("~", Tone.WARNING),
    ChangeKind.MOVED: Span(">", Tone.ACCENT),
}
_DRAWING_ORDER = (ChangeKind.REMOVED, ChangeKind.MOVED, ChangeKind.ADDED, ChangeKind.CHANGED)
_CHANGES_SHOWN = 12
_PATCHES_SHOWN = 3
_PATCH_LINES_SHOWN = 12
_ROWS_OF_A_PATCH_LINE = 3


def report(diff: Diff, review: "Review | None", options: RenderOptions) -> Iterator[Block]:
    yield from _title(diff)
    size = size_change(diff)
    if review and not review.is_empty:
        from ctxscope.report.commands import changes

        yield from (Gap(), Bullets(list(changes.findings(review)), public=True))
        yield from changes.table(review)
        size = size if diff.changes else f"The first request of {diff.b.agent} is the same."
    yield from (Gap(), Paragraph(size, Tone.STRONG, public=True))
    yield from alerts(diff)
    if diff.changes:
        yield Paragraph(_shared_prefix(diff), public=True)
        yield from (Gap(), Chart(chart(diff)))
        yield from _changes(diff, options)
        yield from _kinds(diff)
        yield from _patches(diff, options)
    yield from wording.footnotes(diff.b, *_caveats(diff))
    if any(change.kind is Kind.SUMMARY and change.after for change in diff.changes):
        command = wording.command("compaction", *wording.ref_words(diff.b, options))
        yield Hint("See which of your instructions the compaction dropped", command)


def size_change(diff: Diff) -> str:
    a, b = diff.a, diff.b
    before = numbers.tokens(a.total, a.total_basis)
    after = numbers.tokens(b.total, b.total_basis)
    if a.total == b.total:
        subject = "Both hold" if diff.changes else "There is no difference. Both hold"
        return f"{subject} {after} tokens."
    verb = "grew" if b.total > a.total else "shrank"
    change = numbers.tokens(abs(b.total - a.total), combine(a.total_basis, b.total_basis))
    unit = "token" if abs(b.total - a.total) == 1 else "tokens"
    return f"The context {verb} by {change} {unit}, from {before} to {after}."


def alerts(diff: Diff) -> Iterator[Paragraph]:
    if miss := diff.cache_miss:
        lead = f"Turn {diff.b.turn:,} missed the prompt cache for {miss.tokens:,} of its tokens"
        if miss.cost is not None:
            lead += f", which cost {numbers.dollars(miss.cost)} extra at API prices"
        lead += ". "
        cause: list[str | Span] = [f"That is because {miss.cause}."]
        if not miss.is_explained:
            cause = ["The log does not show why."]
        elif miss.edit and miss.edit.part:
            name = wording.part_name(miss.edit.part)
            cause = ["That is because “", name, f"” {miss.edit.what}."]
        yield Paragraph([lead, *cause], Tone.WARNING, public=True)
    if diff.shrank:
        yield Paragraph(
            "The log records no compaction that explains the drop.", Tone.WARNING, public=True
        )


def chart(diff: Diff) -> DocumentChart:
    """Removed parts are marked where they stood before, and the others where they stand now."""
    changes = [change for change in diff.changes if not _is_within_prefix(change, diff)]
    marks = [
        Mark(change.part.start, change.part.tokens, SIGNS[change.change])
        for change in sorted(changes, key=lambda change: _DRAWING_ORDER.index(change.change))
    ]
    before, after = _names(diff)
    tracks: list[Track] = [
        _whole_document(before, diff.a),
        MarksTrack("changes", marks),
        _whole_document(after, diff.b),
        PointerTrack("", diff.shared_prefix, "both are the same up to here"),
    ]
    drawn = {change.change for change in changes}
    legend = [LegendEntry(sign, kind) for kind, sign in SIGNS.items() if kind in drawn]
    return DocumentChart(max(diff.a.size, diff.b.size), tracks, legend)


def _is_within_prefix(change: Change, diff: Diff) -> bool:
    """Only unseen tokens can differ there, and those are a remainder and not a change of text."""
    return change.kind is Kind.UNSEEN and change.part.start < diff.shared_prefix


def _whole_document(name: str, document: Document) -> PartsTrack:
    return PartsTrack(name, document.parts, numbers.tokens(document.total, document.total_basis))


def _names(diff: Diff) -> tuple[str, str]:
    if diff.a.source == diff.b.source and diff.a.turn != diff.b.turn:
        return f"turn {diff.a.turn:,}", f"turn {diff.b.turn:,}"
    return "before", "after"


def _title(diff: Diff) -> Iterator[Block]:
    a, b = diff.a, diff.b
    lines = [f"{b.agent} · {b.model} · turn {a.turn:,} → turn {b.turn:,}"]
    if a.source != b.source:
        lines = [
            f"Before: {a.source} · {wording.heading(a)}",
            f"After: {b.source} · {wording.heading(b)}",
        ]
    yield from (Paragraph(line, Tone.STRONG, public=True) for line in lines)


def _shared_prefix(diff: Diff) -> str:
    size = numbers.tokens(diff.shared_prefix, diff.prefix_basis)
    same = f"The first {size} tokens are the same in both"
    if any(_is_within_prefix(change, diff) for change in diff.changes):
        same = f"The logged text is the same in both for the first {size} tokens"
    if diff.shared_prefix and _prefix_is_unseen(diff):
        return f"The first {size} tokens are not logged, and are assumed to be the same in both."
    if (miss := diff.cache_miss) and miss.is_within_prefix:
        supplied = f"{miss.served:,}" if miss.served else "none"
        return f"{same}. The cache supplied {supplied} of them."
    return f"{same}. A prompt cache can reuse only those."


def _prefix_is_unseen(diff: Diff) -> bool:
    shared = (part for part in diff.b.parts if part.start < diff.shared_prefix)
    return all(part.kind is Kind.UNSEEN for part in shared)


def _caveats(diff: Diff) -> Iterator[str]:
    if diff.a.tokenizer != diff.b.tokenizer:
        yield "The two use different tokenizers, so the same text can differ in size."
    if diff.a.parts_basis is Basis.ESTIMATED and diff.b.parts_basis is not Basis.ESTIMATED:
        yield "The earlier one holds estimates, and ~ marks an estimate."
    if diff.delta != diff.b.total - diff.a.total:
        yield "The parts add up to more than the provider reported, so the two totals differ."
    if any(change.kind is Kind.UNSEEN for change in diff.changes):
        yield (
            "Unseen tokens are those that the provider reported and the log has no text for. "
            "ctxscope knows their total, and only infers where they stand."
        )


def _changes(diff: Diff, options: RenderOptions) -> Iterator[Block]:
    counts = Counter(change.change for change in diff.changes)
    listed = [f"{counts[kind]:,} {kind}" for kind in ChangeKind if counts[kind]]
    yield Heading(f"Parts: {', '.join(listed)}, {diff.unchanged:,} unchanged", public=True)
    shown = _most_telling(diff.changes, options)
    rows: list[Row] = [
        [
            Span(change.change, SIGNS[change.change].colour),
            numbers.signed_tokens(change.delta, change.basis),
            wording.kind_name(change.kind),
            wording.part_name(change.part),
        ]
        for change in shown
    ]
    columns = [
        Column("change", public=True),
        number_column("tokens"),
        Column("kind", public=True),
        Column("part", Align.FIT, public=True),
    ]
    yield Table(columns, rows)
    yield from not_shown(diff.changes, shown, "smaller changes")


def _most_telling(changes: Sequence[Change], options: RenderOptions) -> list[Change]:
    """Choose edits before the largest additions and removals, and keep the document's order."""
    ranked = sorted(changes, key=lambda change: (not _is_edit(change), -abs(change.delta)))
    chosen = set(map(id, options.fold(ranked, _CHANGES_SHOWN)))
    return [change for change in changes if id(change) in chosen]


def _is_edit(change: Change) -> bool:
    return bool(change.before and change.after and change.before.text != change.after.text)


def _kinds(diff: Diff) -> Iterator[Block]:
    rows: list[Row] = [
        [wording.kind_name(kind), numbers.signed_tokens(net, diff.basis_of_kind(kind))]
        for kind, net in diff.kinds.items()
    ]
    total = numbers.signed_tokens(diff.delta, diff.delta_basis)
    rows.append([Span("Total", Tone.STRONG), Span(total, Tone.STRONG)])
    yield Heading("Net change by kind, over all parts", public=True)
    yield Table([Column("kind", public=True), number_column("tokens")], rows)


def _patches(diff: Diff, options: RenderOptions) -> Iterator[Block]:
    edits = list(filter(_is_edit, diff.changes))
    shown = options.fold(edits, _PATCHES_SHOWN)
    for change in shown:
        lines = (change.patch or "").split("\n")
        kept = options.fold(lines, _PATCH_LINES_SHOWN)
        yield Heading(f"Changed lines of {change.label}")
        yield Patch(kept, None if options.show_all else _ROWS_OF_A_PATCH_LINE)
        yield from not_shown(lines, kept, "more lines", public=False)
    yield from not_shown(edits, shown, "more changed texts", public=False)
