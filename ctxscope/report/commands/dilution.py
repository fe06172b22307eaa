"""`dilution` reports where each rule sits in the context, and how much surrounds it."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from ctxscope.analysis import dilution_index
from ctxscope.analysis.dilution import Dilution, DirectiveStatus, index_at, index_range
from ctxscope.analysis.dilution_index import Band
from ctxscope.analysis.trace.follow import Trace
from ctxscope.model.basis import Basis
from ctxscope.model.document import Document
from ctxscope.model.enums import WindowSource
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Block,
    Chart,
    Gap,
    Heading,
    Paragraph,
    Quote,
    RenderOptions,
    not_shown,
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

BAND_TONES = {Band.LOW: Tone.GOOD, Band.RAISED: Tone.WARNING, Band.HIGH: Tone.BAD}
_SEVERAL_RULES = Span("*", Tone.STRONG)
_ABOUT_THE_INDEX = (
    "The index comes from published retrieval curves. It ranks what to look at first, "
    "and is neither a probability nor a reading of this model's attention."
)


def report(
    dilution: Dilution, share_history: Trace | None, options: RenderOptions
) -> Iterator[Block]:
    document = dilution.document
    groups = list(trace.rule_groups(dilution, options))
    present = [status for group in groups for status in group.shown if status.presence]
    letters = dict(zip((status.directive.key for status in present), ascii_lowercase, strict=False))

    def sign(status: DirectiveStatus) -> Span:
        return Span(letters.get(status.directive.key, "•"), Tone.STRONG)

    yield from wording.title(document)
    yield from (Gap(), Chart(_labelled_chart(document, [(s, sign(s)) for s in present])), Gap())
    yield Paragraph(index_summary(document), Tone.MUTED, public=True)
    for heading, statuses, shown in groups:
        yield heading
        yield from (_rule(status, sign(status), document.parts_basis) for status in shown)
        yield from not_shown(statuses, shown)
    if share_history:
        yield Heading("How one rule's share falls", public=True)
        yield from (Quote(share_history.text, public=True), Gap())
        yield from trace.turn_table(share_history, options)
    yield from trace.rules_footer(dilution, options, _ABOUT_THE_INDEX, wording.DEPTH)


def tracks(
    document: Document,
    signs: Sequence[tuple[DirectiveStatus, Span]],
    crowded_sign: Span | None = None,
) -> list[Track]:
    """The curve always has the same scale, since stretching it would exaggerate the middle."""
    drawn: list[Track] = [PartsTrack("parts", document.parts)]
    if index_range(document):
        drawn.append(
            CurveTrack(
                "index",
                lambda depth: index_at(document, depth) or 0,
                dilution_index.HIGHEST,
                lambda index: BAND_TONES[dilution_index.band(index)],
            )
        )
    marks = [
        Mark(status.presence.last.before, 0, sign) for status, sign in signs if status.presence
    ]
    return [*drawn, MarksTrack("rules", marks, crowded_sign)] if marks else drawn


def index_summary(document: Document) -> str:
    if ends := index_range(document):
        low, high = map(numbers.dilution_index, ends)
        bands = " to ".join(dict.fromkeys(map(dilution_index.band, ends)))
        return f"The dilution index is {bands} here: {low} to {high}, where 0 is best."
    if document.window_source is WindowSource.GUESS:
        return "There is no dilution index, because the window is a guess."
    return f"There is no dilution index for a context under {dilution_index.SHORTEST:,} tokens."


def _labelled_chart(
    document: Document, signs: Sequence[tuple[DirectiveStatus, Span]]
) -> DocumentChart:
    axis = RangeTrack("", *dilution_index.MIDDLE, "middle")
    legend = [LegendEntry(kind, KIND_STYLES[kind].name) for kind in document.kinds]
    if len(signs) > 1:
        legend.append(LegendEntry(_SEVERAL_RULES, "Several rules"))
    return DocumentChart(document.size, [*tracks(document, signs, _SEVERAL_RULES), axis], legend)


def _rule(status: DirectiveStatus, sign: Span, basis: Basis) -> Quote:
    presence = status.presence
    source = wording.rule_source(status.directive)
    if not presence:
        return trace.rule_quote(status)
    copies = f" · {presence.copies:,} copies" if presence.copies > 1 else ""
    index = "" if presence.index is None else f" · index {numbers.dilution_index(presence.index)}"
    measured = (
        f"share {numbers.small_share(presence.share)}",
        f"depth {presence.last.depth:.2f}{' (middle)' if presence.middle else ''}",
        f"{numbers.tokens(presence.last.since, basis)} tokens and "
        f"{numbers.plural(presence.turns_since, 'turn')} back",
    )
    remarks = [
        Paragraph(text, public=True) for text in (source + copies + index, " · ".join(measured))
    ]
    return Quote(status.directive.text, remarks, sign, public=True)
