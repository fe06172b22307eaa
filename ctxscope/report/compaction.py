"""`compaction`: what past compactions dropped, then what the next would."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ctxscope.analysis.forecast import Forecast
from ctxscope.analysis.standing import Directive, Loss, PastCompaction
from ctxscope.model.compaction import Fate, Outcome
from ctxscope.model.vocabulary import Basis
from ctxscope.report import common, figures, phrases, wording
from ctxscope.report.blocks import Block, Gap, Heading, Quote, Say, Table, View, more
from ctxscope.report.lines import BOLD, DIM, Cell
from ctxscope.report.palette import LOOKS

_PAST, _TYPED, _FROM_FILES, _REASONS = 2, 8, 2, 3


def render(forecast: Forecast, view: View) -> Iterator[Block]:
    document = forecast.document
    yield from common.title(document)
    yield from _history(forecast, view)
    if document.threshold is None and {each.fate for each in forecast.outcomes} == {Fate.KEPT}:
        yield Heading(f"Nothing to forecast: {forecast.outcomes[0].why}")
        return
    yield from _risks(forecast, view)
    yield from _fates(forecast, view)
    lost = [loss.directive for past in forecast.past for loss in past.lost]
    yield from common.small_print(document, *([phrases.WORD_FOR_WORD] if lost else []))
    if worth_tracing := [*lost, *(risk.directive for risk in forecast.at_risk)]:
        yield common.trace_hint(max(worth_tracing, key=lambda each: each.is_own), document)


def _fold(directives: Sequence[Directive], view: View) -> list[Directive]:
    """The user's own words have no other home, so more of them are shown."""
    own, others = ([d for d in directives if d.is_own is mine] for mine in (True, False))
    return [*view.fold(own, _TYPED), *view.fold(others, _FROM_FILES)]


def _history(forecast: Forecast, view: View) -> Iterator[Block]:
    shown = view.fold(forecast.past[::-1], _PAST)[::-1]
    if earlier := forecast.past[: len(forecast.past) - len(shown)]:
        own = sum(loss.directive.is_own for past in earlier for loss in past.lost)
        yield Gap()
        lost = figures.plural(own, "typed directive")
        yield Say(f"{len(earlier):,} earlier compactions lost {lost}; --all lists them", DIM)
    for past in shown:
        yield from _past(past, forecast.document.basis, view)


def _past(past: PastCompaction, basis: Basis, view: View) -> Iterator[Block]:
    lost = figures.plural(len(past.lost), "directive") if past.lost else "no directive"
    yield Heading(f"Compacted at turn {past.turn:,}: {lost} lost")
    sizes = f"{past.after:,}" if past.before is None else f"{past.before:,} → {past.after:,}"
    left = sorted(past.left.items(), key=lambda item: -item[1])
    kinds = ", ".join(f"{LOOKS[kind].name.lower()} {figures.tokens(n, basis)}" for kind, n in left)
    yield Say(f"{sizes} tokens." + (f" What left: {kinds}." if kinds else ""), indent=2)
    shown = _fold([loss.directive for loss in past.lost], view)
    yield from (_loss(loss, view) for loss in past.lost if loss.directive in shown)
    yield from more(past.lost, shown)


def _loss(loss: Loss, view: View) -> Quote:
    source = phrases.source(loss.directive)
    if not loss.nearest:
        notes = [f"{source}; no similar sentence found in the summary"]
    else:
        notes = [source, *([] if view.shared else [f"nearest in the summary: “{loss.nearest}”"])]
    return Quote(loss.directive.text, notes, common.LOST)


def _risks(forecast: Forecast, view: View) -> Iterator[Block]:
    risks = forecast.at_risk
    count = figures.plural(len(risks), "directive") if risks else "no directive"
    yield Heading(f"Next compaction: {count} at risk", common.WARY if risks else "")
    pace = phrases.turns_left(forecast)
    yield Say(wording.room(forecast.document) + (f", {pace}." if pace else "."), indent=2)
    shown = _fold([risk.directive for risk in risks], view)
    for remedy, alike in groupby((r for r in risks if r.directive in shown), phrases.remedy):
        for risk in alike:
            yield Quote(risk.directive.text, [phrases.source(risk.directive)], ("!", common.WARY))
        yield Say(f"→ {remedy}", common.GOOD, 2)
    yield from more(risks, shown)


def _fates(forecast: Forecast, view: View) -> Iterator[Block]:
    yield Heading("If it ran after this turn")
    rows = [row for fate in Fate for row in _fate_rows(forecast, fate, view)]
    yield Table(["tokens", "parts", "fate and reason"], rows, ">>*")
    yield Gap()
    if forecast.old_results:
        when = "cleared first" if forecast.clears_results else "not cleared first by this agent"
        tokens = figures.tokens(forecast.old_results, forecast.document.basis)
        yield Say(f"Old tool results: {tokens} of these tokens, {when}.", indent=2)
    summary = f"with a summary of ~{forecast.summary:,}"
    yield Say(
        f"Expected afterwards: ~{forecast.expected:,} tokens, estimated, {summary}.", indent=2
    )
    if view.unfold:
        yield Heading("Each part")
        rows = [
            [figures.tokens(each.part.tokens, each.part.basis), each.fate, view.name(each.part)]
            for each in forecast.outcomes
        ]
        yield Table(["tokens", "fate", "part"], rows, "><*")


def _fate_rows(forecast: Forecast, fate: Fate, view: View) -> Iterator[list[Cell]]:
    reasons: dict[str, list[Outcome]] = {}
    for outcome in forecast.outcomes:
        if outcome.fate is fate:
            reasons.setdefault(outcome.why, []).append(outcome)
    if not reasons:
        return
    groups = sorted(reasons.values(), key=lambda group: -_tokens(group))
    shown = view.fold(groups, _REASONS)
    rest = [outcome for group in groups[len(shown) :] for outcome in group]
    labelled = [
        ([outcome for group in groups for outcome in group], phrases.FATES[fate], BOLD),
        *((group, f"· {group[0].why}", DIM) for group in shown),
        *([(rest, "· other reasons; --all lists them", DIM)] if rest else []),
    ]
    for group, label, style in labelled:
        tokens = figures.tokens(_tokens(group), forecast.document.basis)
        yield [(tokens, style), (f"{len(group):,}", style), (label, style)]


def _tokens(group: Sequence[Outcome]) -> int:
    return sum(outcome.part.tokens for outcome in group)
