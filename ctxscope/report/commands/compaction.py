"""`compaction` reports what past compactions dropped, and then what the next one would."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ctxscope.analysis.compaction import Forecast, Risk
from ctxscope.analysis.cost.payback import Payback
from ctxscope.analysis.directives import LONGEST_TYPED
from ctxscope.analysis.history import Directive, Loss, PastCompaction
from ctxscope.analysis.matching import key_of
from ctxscope.analysis.prompts.states import PromptStatus
from ctxscope.model.basis import Basis
from ctxscope.model.compaction import Fate, PartFate
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import Kind, Missing
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Block,
    Column,
    Gap,
    Heading,
    Hint,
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
from ctxscope.report.commands import prompts
from ctxscope.report.palette import KIND_STYLES, Span, Tone
from ctxscope.report.shorten import shorten

SIGNS = {
    Fate.KEPT: Span("=", Tone.GOOD),
    Fate.RELOADED: Span("r", Tone.ACCENT),
    Fate.MAYBE: Span("?", Tone.WARNING),
    Fate.CLEARED: Span("c", Tone.MUTED),
    Fate.SUMMARISED: Span("x", Tone.BAD),
}
_COMPACTIONS_SHOWN = 2
_COMPACTIONS_ON_A_PAGE = 60
_OWN_RULES_SHOWN = 8
_FILE_RULES_SHOWN = 2
_MESSAGES_SHOWN = 3
_MESSAGES_AT_RISK_SHOWN = 3
_LONGEST_PATH = 60
_FILES_NAMED = 4
_REASONS_SHOWN = 2
_LONGEST_QUOTE = 220


def report(forecast: Forecast, options: RenderOptions) -> Iterator[Block]:
    document, part_fates = forecast.document, forecast.part_fates
    yield from wording.title(document)
    yield from _what_is_gone(forecast, options)
    yield from _past_compactions(forecast, options)
    if document.threshold is None and {item.fate for item in part_fates} == {Fate.KEPT}:
        yield Heading(f"There is nothing to forecast. {part_fates[0].why}", public=True)
        return
    yield from _risks(forecast, options)
    yield from _fates(forecast, options)
    if forecast.payback:
        yield Heading("Compact now, or go on?", public=True)
        sentences = payback_sentences(forecast.payback)
        yield from (Paragraph(sentence, indent=2, public=True) for sentence in sentences)
    notes = [wording.WORD_FOR_WORD] if forecast.lost_rules or forecast.lost_prompts else []
    yield from wording.footnotes(document, *notes)
    rules = [*(loss.directive for loss in forecast.lost_rules)]
    rules += (risk.directive for risk in forecast.at_risk)
    if rules:
        first = max(rules, key=lambda directive: directive.is_own)
        yield wording.trace_hint("Follow one through every turn", first.text, document, options)
    elif forecast.prompts:
        command = wording.command("prompts", *wording.ref_words(document, options))
        yield Hint("See where each of your messages stands", command)


def gone_heading(forecast: Forecast) -> str:
    """Say how much of what the user typed the agent no longer has."""
    lacking = sum(not status.is_whole for status in forecast.prompts)
    typed = numbers.plural(len(forecast.prompts), "message")
    if lacking:
        return f"The agent has lost all or part of {lacking:,} of your {typed}"
    return f"The agent still has the words of your {typed}"


def risk_heading(forecast: Forecast) -> str:
    """Say what the next compaction threatens. Having found no rule is no all-clear."""
    messages = forecast.exposed_prompts + len(forecast.only_in_summary)
    counts = ((len(forecast.at_risk), "rule"), (messages, "message"))
    listed = wording.and_list([numbers.plural(count, noun) for count, noun in counts if count])
    return f"Next compaction: {listed} at risk" if listed else "Next compaction"


def summary_warning(forecast: Forecast) -> str:
    count = len(forecast.only_in_summary)
    return (
        f"{count:,} of your messages now {'lives' if count == 1 else 'live'} only in the summary. "
        "A second summary seldom quotes the first."
    )


def limits_of_the_forecast(forecast: Forecast) -> Iterator[str]:
    if count := forecast.exposed_prompts:
        yield (
            f"The summary would replace {numbers.plural(count, 'message')} of yours, and may leave "
            f"out any of it. What must last belongs in {forecast.reloaded_file}."
        )
    if Missing.INSTRUCTION_FILES in forecast.document.missing:
        yield "The log lacks the instruction files, so ctxscope could not follow their rules."


def expected_size(forecast: Forecast) -> str:
    low, high = map(numbers.rounded, forecast.expected_range)
    return f"~{low} to ~{high}"


def without_a_match(has_summary: bool) -> str:
    return "the summary has no similar sentence" if has_summary else "no summary's text is logged"


def payback_sentences(payback: Payback) -> Iterator[str]:
    cache = payback.cache
    warm, cold, once, after = (
        f"~{numbers.dollars(cost)}"
        for cost in (cache.warm_cost, cache.cold_cost, payback.compaction_cost, payback.cost_after)
    )
    at_most = "at most " if cache.may_expire < cache.expires else ""
    lasts = f"{at_most}{cache.rates.cache_seconds / 60:.0f} idle minutes"
    if cache.warm_cost == cache.cold_cost:
        yield f"At API prices, each request costs {warm} to read the context, as nothing is cached."
    elif payback.may_be_expired:
        yield (
            f"The cache {'has' if payback.is_expired else 'may have'} expired. At API prices, the "
            f"next request costs {cold} to read the context, and each later one {warm}. "
            "A compaction pays for that miss too; only a new session avoids it."
        )
    else:
        yield (
            f"At API prices, the next request costs {warm} to read the context, or {cold} once "
            f"the cache has expired, after {lasts}."
        )
    fewest, likely, most = payback.requests
    if likely is None:
        yield f"Compacting costs {once}, and would not pay back at this size."
        return
    spread = f"{fewest:,} to {most:,}" if most else f"{fewest:,} at best, and maybe never"
    yield (
        f"Compacting costs {once} once, and then each request {after}. "
        f"It pays back after about {numbers.plural(likely, 'request')} ({spread})."
    )


def chart(forecast: Forecast) -> DocumentChart:
    """The chart shows the document, the fate of each stretch of it, and what would be left."""
    marks = []
    for fate, run in groupby(forecast.part_fates, key=lambda item: item.fate):
        parts = [item.part for item in run]
        marks.append(Mark(parts[0].start, sum(part.tokens for part in parts), SIGNS[fate]))
    now = [item.part for item in forecast.part_fates]
    tracks: list[Track] = [
        PartsTrack("now", now),
        MarksTrack("fate", sorted(marks, key=lambda mark: mark.tokens)),
        PartsTrack("after", list(_parts_afterwards(forecast)), expected_size(forecast)),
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


def _what_is_gone(forecast: Forecast, options: RenderOptions) -> Iterator[Block]:
    own = [loss for loss in forecast.lost_rules if loss.directive.is_own]
    of_files = [loss for loss in forecast.lost_rules if not loss.directive.is_own]
    if forecast.prompts and (forecast.past or forecast.lost_prompts):
        yield Heading(gone_heading(forecast), public=True)
    yield from _losses(own, _OWN_RULES_SHOWN, options)
    yield from _messages(forecast.lost_prompts, forecast.document, options)
    if of_files:
        count = numbers.plural(len(of_files), "rule")
        yield Heading(f"The agent has lost {count} from files or hooks", public=True)
        yield from _losses(of_files, _FILE_RULES_SHOWN, options)


def _messages(
    statuses: Sequence[PromptStatus], document: Document, options: RenderOptions
) -> Iterator[Block]:
    shown = options.fold(statuses, _MESSAGES_SHOWN)
    for status in shown:
        source = f"typed on turn {status.prompt.turn:,} · {prompts.state(status, document)}"
        remarks = _remarks(source, status.nearest, bool(status.summary))
        yield Quote(_shortened(status.excerpt, options), remarks, prompts.SIGNS[status.state])
    yield from not_shown(statuses, shown, "more messages", public=False)


def _losses(losses: Sequence[Loss], limit: int, options: RenderOptions) -> Iterator[Block]:
    shown = options.fold(losses, limit)
    for loss in shown:
        source = f"{wording.rule_source(loss.directive)} · lost at turn {loss.turn:,}"
        remarks = _remarks(source, loss.nearest, loss.has_summary)
        yield Quote(loss.directive.text, remarks, wording.LOST_MARK, public=True)
    yield from not_shown(losses, shown, "more rules")


def _remarks(source: str, nearest: str | None, has_summary: bool) -> list[Paragraph]:
    if not nearest:
        return [Paragraph(f"{source} · {without_a_match(has_summary)}", public=True)]
    quoted = f"nearest in the summary: “{one_line(nearest, _LONGEST_QUOTE)}”"
    return [Paragraph(source, public=True), Paragraph(quoted)]


def _shortened(text: str, options: RenderOptions) -> str:
    return one_line(text, LONGEST_TYPED if options.show_all else _LONGEST_QUOTE)


def _past_compactions(forecast: Forecast, options: RenderOptions) -> Iterator[Block]:
    shown = options.fold_to_last(forecast.past, _COMPACTIONS_SHOWN)
    if earlier := len(forecast.past) - len(shown):
        text = f"Add --all to see {earlier:,} earlier compactions."
        yield from (Gap(), Paragraph(text, Tone.MUTED, public=True))
    for past in shown:
        yield from _past_compaction(past, forecast.document.basis, options)


def _past_compaction(past: PastCompaction, basis: Basis, options: RenderOptions) -> Iterator[Block]:
    sizes = f"{past.after:,}" if past.before is None else f"{past.before:,} → {past.after:,}"
    yield Heading(f"Compacted at turn {past.turn:,}: {sizes} tokens", public=True)
    sentences = _what_was_dropped(past, basis, options)
    yield from (Paragraph(sentence, indent=2, public=True) for sentence in sentences)


def each_compaction(
    compactions: Sequence[PastCompaction], document: Document, options: RenderOptions
) -> Iterator[Block]:
    """Set each compaction's losses under it."""
    if not compactions:
        yield Paragraph("The agent has not compacted this conversation.", public=True)
    shown = options.fold_to_last(compactions, _COMPACTIONS_ON_A_PAGE)
    yield from not_shown(compactions, shown, "earlier compactions")
    for past in shown:
        yield from _past_compaction(past, document.basis, options)
        if count := len(past.dropped_prompts):
            text = f"It left out all or part of {count:,} of your messages."
            yield Paragraph(text, indent=2, public=True)
        yield from _losses(
            [loss for loss in past.lost if loss.directive.is_own], _OWN_RULES_SHOWN, options
        )
        yield from _messages(past.dropped_prompts, document, options)


def _what_was_dropped(past: PastCompaction, basis: Basis, options: RenderOptions) -> Iterator[str]:
    kinds = ", ".join(
        f"{KIND_STYLES[kind].name.lower()} {numbers.tokens(tokens, basis)}"
        for kind, tokens in sorted(past.dropped.items(), key=lambda item: -item[1])
    )
    if kinds:
        yield f"It dropped these tokens: {kinds}."
    if paths := list(map(one_line, past.dropped_files)):
        shown = options.fold(paths, _FILES_NAMED)
        shown = shown if options.show_all else [shorten(path, _LONGEST_PATH) for path in shown]
        more = [f"{len(paths) - len(shown):,} more"] if len(shown) < len(paths) else []
        yield f"It dropped these files: {wording.and_list([*shown, *more])}."
    sources = Counter(_owner(loss.directive) for loss in past.lost)
    if rules := [f"{numbers.plural(n, 'rule')} of {owner}" for owner, n in sources.items()]:
        yield f"It left no copy of {wording.and_list(rules)}."


def _owner(directive: Directive) -> str:
    return "yours" if directive.is_own else one_line(directive.path or "a hook")


def _risks(forecast: Forecast, options: RenderOptions) -> Iterator[Block]:
    risks = forecast.at_risk
    yield Heading(risk_heading(forecast), Tone.WARNING if risks else Tone.PLAIN, public=True)
    pace = wording.turns_left(forecast)
    room = wording.room_left(forecast.document) + (f" That is {pace}." if pace else "")
    yield Paragraph(room, indent=2, public=True)
    shown = _fold([risk.directive for risk in risks], options)
    for remedy, alike in groupby((risk for risk in risks if risk.directive in shown), _remedy):
        for risk in alike:
            source = Paragraph(wording.rule_source(risk.directive), public=True)
            yield Quote(risk.directive.text, [source], Span("!", Tone.WARNING), public=True)
        yield Paragraph(f"→ {remedy}", Tone.GOOD, 2, public=True)
    yield from not_shown(risks, shown, "more rules")
    if quoted := forecast.only_in_summary:
        yield Paragraph(summary_warning(forecast), Tone.WARNING, 2, public=True)
        listed = {risk.directive.key for risk in risks}
        quoted = tuple(status for status in quoted if key_of(status.remaining) not in listed)
        named = options.fold(quoted, _MESSAGES_AT_RISK_SHOWN)
        for status in named:
            source = Paragraph(f"typed on turn {status.prompt.turn:,}")
            yield Quote(
                _shortened(status.remaining, options), [source], prompts.SIGNS[status.state]
            )
        yield from not_shown(quoted, named, "more messages", public=False)
    yield from (Paragraph(text, indent=2, public=True) for text in limits_of_the_forecast(forecast))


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
        f"An estimated {expected_size(forecast)} tokens would be left, "
        f"including a summary of ~{forecast.summary:,}.",
        indent=2,
        public=True,
    )
    if options.show_all:
        rows = [
            [_size([item], forecast), item.fate, wording.part_name(item.part)]
            for item in forecast.part_fates
        ]
        columns = [Column("fate", public=True), Column("part", Align.FIT, public=True)]
        yield Heading("Each part", public=True)
        yield Table([number_column("tokens"), *columns], rows)


def _fate_rows(forecast: Forecast, fate: Fate, options: RenderOptions) -> Iterator[Row]:
    def row(items: Sequence[PartFate], label: str, tone: Tone) -> Row:
        return [Span(cell, tone) for cell in (_size(items, forecast), f"{len(items):,}", label)]

    part_fates = [item for item in forecast.part_fates if item.fate is fate]
    if not part_fates:
        return
    by_reason: dict[str, list[PartFate]] = {}
    for item in part_fates:
        by_reason.setdefault(item.why, []).append(item)
    groups = sorted(by_reason.values(), key=lambda group: -_tokens(group))
    shown = options.fold(groups, _REASONS_SHOWN)
    yield row(part_fates, wording.FATES[fate], Tone.STRONG)
    if not groups[1:]:
        yield ["", "", Span(f"· {part_fates[0].why}", Tone.MUTED)]
        return
    yield from (row(group, f"· {group[0].why}", Tone.MUTED) for group in shown)
    if rest := [item for group in groups[len(shown) :] for item in group]:
        yield row(rest, "· Add --all to see the other reasons.", Tone.MUTED)


def _tokens(part_fates: Sequence[PartFate]) -> int:
    return sum(item.part.tokens for item in part_fates)


def _size(part_fates: Sequence[PartFate], forecast: Forecast) -> str:
    parts = [item.part for item in part_fates]
    basis = forecast.document.basis_of_sum(parts) if parts[1:] else parts[0].basis
    return numbers.tokens(_tokens(part_fates), basis)
