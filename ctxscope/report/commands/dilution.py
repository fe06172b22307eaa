"""`dilution` reports where each rule sits in the context, and how much surrounds it."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from ctxscope.analysis import dilution_index
from ctxscope.analysis.dilution import (
    Dilution,
    DirectiveStatus,
    FilePlace,
    index_at,
    index_range,
)
from ctxscope.analysis.dilution_index import Band
from ctxscope.model.document import Document
from ctxscope.model.enums import WindowSource
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Block,
    Bullets,
    Chart,
    Column,
    Gap,
    Heading,
    Paragraph,
    Quote,
    RenderOptions,
    Row,
    Table,
    not_shown,
    number_column,
)
from ctxscope.report.charts.data import (
    CurveTrack,
    DocumentChart,
    LegendEntry,
    Mark,
    MarksTrack,
    PartsTrack,
    RangeTrack,
    Track,
)
from ctxscope.report.commands import trace
from ctxscope.report.palette import KIND_STYLES, Span, Tone

_BAND_TONES = {Band.LOW: Tone.GOOD, Band.RAISED: Tone.WARNING, Band.HIGH: Tone.BAD}
_FILE_RULES = Span("•", Tone.MUTED)
_OWN_RULES_SHOWN = 10
_LOST_FILE_RULES_SHOWN = 3
_PLACES_SHOWN = 20
_NOT_JUDGED = "ctxscope measures where a rule is. It does not judge whether the agent obeyed it."
_ABOUT_THE_INDEX = (
    "The index comes from published retrieval curves. It ranks what to look at first, "
    "and is neither a probability nor a reading of this model's attention."
)


def report(
    dilution: Dilution, files: Sequence[FilePlace], options: RenderOptions
) -> Iterator[Block]:
    document = dilution.document
    yield from wording.title(document)
    yield from places(dilution, files, options)
    if steps := list(_what_to_do(dilution)):
        yield from (Heading("What you can do", public=True), Bullets(steps, public=True))
    notes = [_index_summary(document), _ABOUT_THE_INDEX, wording.DEPTH] if options.show_all else []
    yield from trace.rules_footer(dilution, options, _NOT_JUDGED, *notes)


def places(
    dilution: Dilution, files: Sequence[FilePlace], options: RenderOptions
) -> Iterator[Block]:
    document = dilution.document
    own = [status for status in dilution.statuses if status.directive.is_own]
    present = (status.directive.key for status in own if status.presence)
    letters = dict(zip(present, ascii_lowercase, strict=False))

    def sign(status: DirectiveStatus) -> Span:
        letter = letters.get(status.directive.key)
        return Span(letter, Tone.STRONG) if letter else _FILE_RULES

    if dilution.statuses:
        yield Paragraph(overview(dilution), Tone.STRONG, public=True)
    signs = [(status, sign(status)) for status in reversed(dilution.statuses)]
    yield from (Gap(), Chart(_labelled_chart(document, signs, options), public=True))
    if own:
        yield Heading("What you typed or pinned", public=True)
        shown = options.fold(own, _OWN_RULES_SHOWN)
        yield from (_rule(status, sign(status), dilution, options) for status in shown)
        yield from not_shown(own, shown)
    yield from _file_places(files, document, options)
    yield from _file_rules(dilution, options)


def overview(dilution: Dilution) -> str:
    present = dilution.present
    middle = sum(presence.middle for presence in present)
    absent = len(dilution.statuses) - len(present)
    held = (
        f"It holds {numbers.plural(len(present), 'rule')}, with {middle or 'none'} in the middle."
    )
    return f"{held} {absent:,} more {'is' if absent == 1 else 'are'} not there." if absent else held


def tracks(document: Document, signs: Sequence[tuple[DirectiveStatus, Span]]) -> list[Track]:
    """A later sign hides an earlier one in the same place."""
    marks = [
        Mark(status.presence.last.before, 0, sign) for status, sign in signs if status.presence
    ]
    rules = [MarksTrack("rules", marks)] if marks else []
    axis = RangeTrack("", *dilution_index.MIDDLE, "middle")
    return [PartsTrack("parts", document.parts), *rules, axis]


def _labelled_chart(
    document: Document, signs: Sequence[tuple[DirectiveStatus, Span]], options: RenderOptions
) -> DocumentChart:
    """The curve always has the same scale, since stretching it would exaggerate the middle."""
    drawn = tracks(document, signs)
    if options.show_all and index_range(document):
        curve = CurveTrack(
            "index",
            lambda depth: index_at(document, depth) or 0,
            dilution_index.HIGHEST,
            lambda index: _BAND_TONES[dilution_index.band(index)],
        )
        drawn.insert(1, curve)
    legend = [LegendEntry(kind, KIND_STYLES[kind].name) for kind in document.kinds]
    if any(status.presence and sign is _FILE_RULES for status, sign in signs):
        legend.append(LegendEntry(_FILE_RULES, "Rules of files"))
    return DocumentChart(document.size, drawn, legend)


def _index_summary(document: Document) -> str:
    if ends := index_range(document):
        low, high = map(numbers.dilution_index, ends)
        bands = " to ".join(dict.fromkeys(map(dilution_index.band, ends)))
        return f"The dilution index is {bands} here: {low} to {high}, where 0 is best."
    if document.window_source is WindowSource.GUESS:
        return "There is no dilution index, because the window is a guess."
    return f"There is no dilution index for a context under {dilution_index.SHORTEST:,} tokens."


def _rule(status: DirectiveStatus, sign: Span, dilution: Dilution, options: RenderOptions) -> Quote:
    presence = status.presence
    if not presence:
        return trace.rule_quote(status)
    back = numbers.tokens(presence.last.since, dilution.document.parts_basis)
    remarks = [
        f"still there, {back} tokens back, {wording.place(presence.last.depth)} of the context, "
        f"1 of {numbers.plural(len(dilution.present), 'rule')}",
        wording.rule_source(status.directive),
    ]
    if options.show_all:
        remarks.append(
            f"share {numbers.small_share(presence.share)} · depth {presence.last.depth:.2f} · "
            f"copies {presence.copies:,} · index {numbers.dilution_index(presence.index)}"
        )
    lines = [Paragraph(remark, public=True) for remark in remarks]
    return Quote(status.directive.text, lines, sign, public=True)


def _file_places(
    places: Sequence[FilePlace], document: Document, options: RenderOptions
) -> Iterator[Block]:
    """A session's files are a small part of it, so only a repo view lists their headings."""
    if not places:
        return
    wanted = [p for p in places if options.show_all or document.is_repo_view or not p.heading]
    files = [place for place in wanted if not place.heading]
    headings = sorted((p for p in wanted if p.heading), key=lambda place: -place.tokens)
    kept = set(map(id, options.fold([*files, *headings], _PLACES_SHOWN)))
    shown = [place for place in wanted if id(place) in kept]
    columns = [
        *map(number_column, ("starts at", "tokens", "rules", "tokens back")),
        Column("place", public=True),
        Column("file or heading", Align.FIT, public=True),
    ]
    yield Heading("Where the instruction files sit", public=True)
    yield Table(columns, [_place_row(place, document) for place in shown])
    yield from not_shown(wanted, shown, "more")


def _place_row(place: FilePlace, document: Document) -> Row:
    after = max(document.size - place.start - place.tokens, 0)
    name = Span(one_line(place.part.path or place.part.label), Tone.STRONG)
    return [
        numbers.tokens(place.start, document.parts_basis),
        numbers.tokens(place.tokens, place.part.basis),
        f"{place.rules:,}",
        numbers.tokens(after, document.parts_basis),
        wording.place((place.start + place.tokens / 2) / max(document.size, 1)),
        f"  {one_line(place.heading.title)}" if place.heading else name,
    ]


def _file_rules(dilution: Dilution, options: RenderOptions) -> Iterator[Block]:
    statuses = [status for status in dilution.statuses if not status.directive.is_own]
    listed = [s for s in statuses if options.show_all or not s.presence or not s.directive.path]
    if listed:
        yield Heading("Rules from files and hooks", public=True)
        shown = options.fold(listed, _LOST_FILE_RULES_SHOWN)
        yield from (_rule(status, _FILE_RULES, dilution, options) for status in shown)
        yield from not_shown(statuses, shown)


def _what_to_do(dilution: Dilution) -> Iterator[str]:
    own = [status for status in dilution.statuses if status.directive.typed]
    if any(status.loss for status in own):
        yield "Say a lost rule again, since the agent has no copy of it."
    if any(s.presence and s.presence.last.depth <= dilution_index.MIDDLE[1] for s in own):
        yield "If the agent breaks a rule that is far back, repeat it. That puts it at the end."
    if own:
        yield "Move a rule that must last into your instruction file, which outlives a compaction."
    if any(status.loss and status.directive.trigger for status in dilution.statuses):
        yield "Have the agent read a matching file, which brings a lost rule file back."
