"""`compaction` reports what past compactions dropped, and then what the next one would."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ctxscope.analysis.compaction import Forecast, Risk
from ctxscope.analysis.directives.history import Directive, Loss, PastCompaction
from ctxscope.model.basis import Basis, basis_of
from ctxscope.model.compaction import Fate, PartFate
from ctxscope.model.document import Part
from ctxscope.model.enums import Kind
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Block,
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
    DocumentChart,
    LegendEntry,
    Mark,
    MarksTrack,
    PartsTrack,
    Track,
)
from ctxscope.report.palette import KIND_STYLES, Span, Tone

SIGNS = {
    Fate.KEPT: Span("=", Tone.GOOD),
    Fate.RELOADED: Span("r", Tone.ACCENT),
    Fate.MAYBE: Span("?", Tone.WARNING),
    Fate.CLEARED: Span("c", Tone.MUTED),
    Fate.SUMMARISED: Span("x", Tone.BAD),
}
_COMPACTIONS_SHOWN = 2
_OWN_RULES_SHOWN = 8
_FILE_RULES_SHOWN = 2
_REASONS_SHOWN = 3


def report(forecast: Forecast, options: RenderOptions) -> Iterator[Block]:
    document, part_fates = forecast.document, forecast.part_fates
    yield from wording.title(document)
    yield from _past_compactions(forecast, options)
    if document.threshold is None and {item.fate for item in part_fates} == {Fate.KEPT}:
        yield Heading(f"There is nothing to forecast. {part_fates[0].why}", public=True)
        return
    yield from _risks(forecast, options)
    yield from _fates(forecast, options)
    lost = [loss.directive for past in forecast.past for loss in past.lost]
    yield from wording.footnotes(document, *([wording.WORD_FOR_WORD] if lost else []))
    if rules := [*lost, *(risk.directive for risk in forecast.at_risk)]:
        first = max(rules, key=lambda directive: directive.is_own)
        yield wording.trace_hint("Follow one through every turn", first.text, document, options)


def chart(forecast: Forecast) -> DocumentChart:
    """The chart shows the document, the fate of each stretch of it, and what would be left."""
    marks = []
    for fate, run in groupby(forecast.part_fates, key=lambda item: item.fate):
        parts = [item.part for item in run]
        marks.append(Mark(parts[0].start, sum(part.tokens for part in parts), SIGNS[fate]))
    now = [item.part for item in forecast.part_fates]
    expected = numbers.tokens(forecast.expected, Basis.ESTIMATED)
    tracks: list[Track] = [
        PartsTrack("now", now),
        MarksTrack("fate", sorted(marks, key=lambda mark: mark.tokens)),
        PartsTrack("after", list(_parts_afterwards(forecast)), expected),
    ]
    legend = [LegendEntry(SIGNS[fate], fate) for fate in Fate if forecast.tokens(fate)]
    return DocumentChart(sum(part.tokens for part in now), tracks, legend)


def old_results(forecast: Forecast) -> str:
    tokens = numbers.tokens(forecast.old_results, forecast.document.parts_basis)
    how = "clears them before" if forecast.clears_results else "does not clear them before"
    return f"{tokens} of these tokens are old tool results. The agent {how} it summarises."


def _parts_afterwards(forecast: Forecast) -> Iterator[Part]:
    start = 0
    for item in forecast.part_fates:
        if item.tokens_after:
            yield replace(item.part, start=start, tokens=item.tokens_after)
            start += item.tokens_after
    for item in forecast.part_fates[:1]:
        yield replace(item.part, kind=Kind.SUMMARY, start=start, tokens=forecast.summary)


def _fold(directives: Sequence[Directive], options: RenderOptions) -> list[Directive]:
    """The user's own words have no other home, so more of them are shown."""
    own = [directive for directive in directives if directive.is_own]
    others = [directive for directive in directives if not directive.is_own]
    return [*options.fold(own, _OWN_RULES_SHOWN), *options.fold(others, _FILE_RULES_SHOWN)]


def _past_compactions(forecast: Forecast, options: RenderOptions) -> Iterator[Block]:
    shown = options.fold_to_last(forecast.past, _COMPACTIONS_SHOWN)
    if earlier := forecast.past[: len(forecast.past) - len(shown)]:
        own = sum(loss.directive.is_own for past in earlier for loss in past.lost)
        lost = numbers.plural(own, "typed rule")
        text = f"{len(earlier):,} earlier compactions lost {lost}. Add --all to see them."
        yield from (Gap(), Paragraph(text, Tone.MUTED, public=True))
    for past in shown:
        yield from _past_compaction(past, forecast.document.basis, options)


def _past_compaction(past: PastCompaction, basis: Basis, options: RenderOptions) -> Iterator[Block]:
    lost = numbers.plural(len(past.lost), "rule") if past.lost else "no rule"
    yield Heading(f"Compacted at turn {past.turn:,}: {lost} lost", public=True)
    sizes = f"{past.after:,}" if past.before is None else f"{past.before:,} → {past.after:,}"
    kinds = ", ".join(
        f"{KIND_STYLES[kind].name.lower()} {numbers.tokens(tokens, basis)}"
        for kind, tokens in sorted(past.dropped.items(), key=lambda item: -item[1])
    )
    dropped = f" It dropped {kinds}." if kinds else ""
    yield Paragraph(f"{sizes} tokens.{dropped}", indent=2, public=True)
    shown = _fold([loss.directive for loss in past.lost], options)
    yield from (_loss(loss) for loss in past.lost if loss.directive in shown)
    yield from not_shown(past.lost, shown)


def _loss(loss: Loss) -> Quote:
    source = wording.rule_source(loss.directive)
    remarks = [Paragraph(f"{source}; the summary has no similar sentence", public=True)]
    if loss.nearest:
        nearest = Paragraph(f"nearest in the summary: “{loss.nearest}”")
        remarks = [Paragraph(source, public=True), nearest]
    return Quote(loss.directive.text, remarks, wording.LOST_MARK, public=True)


def _risks(forecast: Forecast, options: RenderOptions) -> Iterator[Block]:
    risks = forecast.at_risk
    count = numbers.plural(len(risks), "rule") if risks else "no rule"
    tone = Tone.WARNING if risks else Tone.PLAIN
    yield Heading(f"Next compaction: {count} at risk", tone, public=True)
    pace = wording.turns_left(forecast)
    room = wording.room_left(forecast.document) + (f" That is {pace}." if pace else "")
    yield Paragraph(room, indent=2, public=True)
    shown = _fold([risk.directive for risk in risks], options)
    for remedy, alike in groupby((risk for risk in risks if risk.directive in shown), _remedy):
        for risk in alike:
            source = Paragraph(wording.rule_source(risk.directive), public=True)
            yield Quote(risk.directive.text, [source], Span("!", Tone.WARNING), public=True)
        yield Paragraph(f"→ {remedy}", Tone.GOOD, 2, public=True)
    yield from not_shown(risks, shown)


def _remedy(risk: Risk) -> str:
    returns = f"It returns when {one_line(risk.returns_on)} is touched. " if risk.returns_on else ""
    return f"{returns}To keep it, {risk.remedy}."


def _fates(forecast: Forecast, options: RenderOptions) -> Iterator[Block]:
    yield Heading("If the agent compacted after this turn", public=True)
    reason = Column("fate and reason", Align.FIT, public=True)
    rows = [row for fate in Fate for row in _fate_rows(forecast, fate, options)]
    yield from (Table([number_column("tokens"), number_column("parts"), reason], rows), Gap())
    if forecast.old_results:
        yield Paragraph(old_results(forecast), indent=2, public=True)
    yield Paragraph(
        f"An estimated ~{forecast.expected:,} tokens would be left, "
        f"including a summary of ~{forecast.summary:,}.",
        indent=2,
        public=True,
    )
    if options.show_all:
        rows = [
            [_size([item]), item.fate, wording.part_name(item.part)] for item in forecast.part_fates
        ]
        columns = [Column("fate", public=True), Column("part", Align.FIT, public=True)]
        yield Heading("Each part", public=True)
        yield Table([number_column("tokens"), *columns], rows)


def _fate_rows(forecast: Forecast, fate: Fate, options: RenderOptions) -> Iterator[Row]:
    def row(items: Sequence[PartFate], label: str, tone: Tone) -> Row:
        return [Span(cell, tone) for cell in (_size(items), f"{len(items):,}", label)]

    part_fates = [item for item in forecast.part_fates if item.fate is fate]
    if not part_fates:
        return
    by_reason: dict[str, list[PartFate]] = {}
    for item in part_fates:
        by_reason.setdefault(item.why, []).append(item)
    groups = sorted(by_reason.values(), key=lambda group: -_tokens(group))
    shown = options.fold(groups, _REASONS_SHOWN)
    yield row(part_fates, wording.FATES[fate], Tone.STRONG)
    yield from (row(group, f"· {group[0].why}", Tone.MUTED) for group in shown)
    if rest := [item for group in groups[len(shown) :] for item in group]:
        yield row(rest, "· Add --all to see the other reasons.", Tone.MUTED)


def _tokens(part_fates: Sequence[PartFate]) -> int:
    return sum(item.part.tokens for item in part_fates)


def _size(part_fates: Sequence[PartFate]) -> str:
    return numbers.tokens(_tokens(part_fates), basis_of(item.part for item in part_fates))
