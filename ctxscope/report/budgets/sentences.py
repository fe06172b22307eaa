"""What every format says of a verdict. A format passes in how it writes other people's text."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from ctxscope.budgets.config import Measure
from ctxscope.budgets.verdicts import (
    Breach,
    Crossed,
    Growth,
    Outcome,
    Place,
    RuleVerdict,
    Status,
    Verdict,
)
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis
from ctxscope.report import figures
from ctxscope.report.advice import sentence

Quote = Callable[[str], str]

LABELS = {Status.PASS: "pass", Status.WARN: "warn", Status.FAIL: "FAIL", Status.SKIPPED: "skip"}
_COUNTED_AS = {
    Status.PASS: "passed",
    Status.WARN: "warned",
    Status.FAIL: "failed",
    Status.SKIPPED: "skipped",
}
_PASSES_LISTED = 5
_FINDINGS_LISTED = 10
_SHORT_COMMIT = 8


def plain(name: str) -> str:
    return one_line(name, 1000)


def heading(outcome: Outcome, quote: Quote) -> Iterator[str]:
    on = "" if outcome.source == "." else f" on {quote(outcome.source)}"
    base = f", against {outcome.base[:_SHORT_COMMIT]} (the merge base)" if outcome.base else ""
    yield f"Budgets in {quote(outcome.config)}{on}{base}"
    for agent, model, tokenizer, basis in outcome.methods:
        totals = "totals reported, parts " if outcome.is_log else ""
        named = f" with {quote(tokenizer)}" if basis is Basis.COUNTED else ""
        yield f"{agent} · {quote(model)} · {totals}{basis}{named}"


def listed(verdicts: Sequence[Verdict]) -> Iterator[tuple[Verdict, int]]:
    """Each with the number of further passes that it stands for, where a budget has many."""
    for _, group in groupby(verdicts, key=lambda each: each.budget):
        own = list(group)
        passes = [each for each in own if each.status is Status.PASS]
        yield from ((each, 0) for each in own if each.status is not Status.PASS)
        if len(passes) > _PASSES_LISTED:
            yield max(passes, key=lambda each: each.actual or 0), len(passes) - 1
        else:
            yield from ((each, 0) for each in passes)


def subject(verdict: Verdict, quote: Quote, others: int = 0) -> str:
    """What was measured, where the budget's name does not say."""
    words = []
    if verdict.directory not in (None, "."):
        words.append(f"from {quote(verdict.directory or '')}")
    if verdict.path and verdict.measure is Measure.WORST_PATH:
        words.append(f"reading {quote(verdict.path)}")
    if verdict.path and verdict.measure is Measure.FILE:
        words.append(quote(verdict.path))
    if verdict.measure is Measure.PEAK and verdict.turn:
        words.append(f"turn {verdict.turn:,}")
    if verdict.remark:
        words.append(quote(verdict.remark))
    if others:
        words.append(f"and {others:,} more that pass")
    return ", ".join(words)


def amount(verdict: Verdict, value: float | None, *, is_limit: bool = False) -> str:
    if value is None:
        return ""
    if verdict.measure is not Measure.COST:
        return figures.tokens(int(value), Basis.COUNTED if is_limit else _basis(verdict))
    # An excess that rounding would hide is given in full.
    return f"${value:.8f}".rstrip("0") if 0 < value < 0.001 else figures.dollars(value)


def change(verdict: Verdict) -> str:
    if verdict.actual is None or verdict.base is None:
        return "new" if any(each.is_new for each in verdict.grown) else ""
    return f"{int(verdict.actual - verdict.base):+,}" if verdict.actual != verdict.base else ""


def reasons(verdict: Verdict, quote: Quote) -> Iterator[str]:
    """The excess and where its limit is set, then what grew, or else what is largest."""
    if not verdict.breaches:
        return
    yield from (_breach(verdict, each, quote) for each in verdict.breaches)
    if verdict.grown and not all(each.is_old for each in verdict.breaches):
        yield from (_growth(verdict, each, quote) for each in verdict.grown)
    elif verdict.largest:
        named = (f"{quote(n)} {figures.tokens(size, basis)}" for n, size, basis in verdict.largest)
        yield f"largest: {', '.join(named)}"


def rule_subject(verdict: RuleVerdict) -> str:
    is_run = verdict.status is not Status.SKIPPED
    count = figures.plural(len(verdict.findings), "finding") if is_run else None
    return ", ".join(filter(None, (count, verdict.remark)))


def rule_reasons(verdict: RuleVerdict, quote: Quote) -> Iterator[str]:
    for finding in verdict.findings[:_FINDINGS_LISTED]:
        yield quote(sentence(finding))
    if unlisted := len(verdict.findings[_FINDINGS_LISTED:]):
        yield f"and {unlisted:,} more"
    if verdict.findings:
        yield f"fail_on is set in {quote(str(verdict.set_at))}; `ctxscope advise --all` has the fix"


def unmeasured(outcome: Outcome, quote: Quote) -> Iterator[str]:
    for note in outcome.unmeasured:
        new = " (new since the base)" if note in outcome.newly_unmeasured else ""
        yield f"In {quote(str(Place(note.path, note.line)))}, {quote(note.message)}{new}."


def tally(outcome: Outcome, quote: Quote) -> str:
    counts = outcome.tally
    said = ", ".join(f"{counts[key]:,} {word}" for key, word in _COUNTED_AS.items() if counts[key])
    sizes = (each for each in outcome.verdicts if each.actual is not None)
    if outcome.is_log or not any(each.status is Status.FAIL for each in sizes):
        return f"{said}."
    return f"{said}. Trim it, or raise its limit in {quote(outcome.config)}."


def _breach(verdict: Verdict, breach: Breach, quote: Quote) -> str:
    where = quote(str(breach.set_at))
    old = "; no worse than at the base" if breach.is_old else ""
    if breach.crossed is Crossed.TEXT:
        return f"the text is required by {where}{old}"
    excess, limit = amount(verdict, breach.excess), amount(verdict, breach.limit, is_limit=True)
    return f"over by {excess}: {breach.crossed} is {limit}, set in {where}{old}"


def _growth(verdict: Verdict, growth: Growth, quote: Quote) -> str:
    verb = "is new and adds" if growth.is_new else "grew by"
    under = f", most under {quote(one_line(growth.heading, 80))}" if growth.heading else ""
    return f"{quote(str(growth.place))} {verb} {amount(verdict, growth.tokens)}{under}"


def _basis(verdict: Verdict) -> Basis:
    return verdict.basis or Basis.COUNTED
