"""`check` reports each budget's verdict, and then explains each one that did not pass."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple

from ctxscope.budgets.verdicts import (
    Breach,
    CheckResult,
    Growth,
    LimitKind,
    RuleVerdict,
    Status,
    Verdict,
)
from ctxscope.config.keys import Measure
from ctxscope.config.load import FileLine
from ctxscope.model.basis import Basis
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Block,
    Bullets,
    Column,
    Gap,
    Heading,
    Paragraph,
    Row,
    Table,
    number_column,
)
from ctxscope.report.commands import changes
from ctxscope.report.commands.advise import finding_sentence
from ctxscope.report.palette import Span, Tone
from ctxscope.report.shorten import shorten

_LABELS = {
    Status.PASS: Span("pass", Tone.GOOD),
    Status.WARN: Span("warn", Tone.WARNING),
    Status.FAIL: Span("FAIL", Tone.BAD),
    Status.SKIPPED: Span("skip", Tone.MUTED),
}
_COUNTED_AS = {
    Status.PASS: "passed",
    Status.WARN: "warned",
    Status.FAIL: "failed",
    Status.SKIPPED: "skipped",
}
_HEADING_TONES = {Status.WARN: Tone.WARNING, Status.FAIL: Tone.BAD}
_FAILURES_NAMED = 2
_PASSES_SHOWN = 5
_FINDINGS_SHOWN = 10
_SHORT_COMMIT = 8
_LONGEST_NAME = 32
_FEWEST_FOLDED = 2


class _Listed(NamedTuple):
    """This verdict has a row in the table, and may stand for others."""

    verdict: Verdict
    more: str = ""
    alike: Sequence[str] = ()
    """These other directories have the same figures."""


def report(result: CheckResult) -> Iterator[Block]:
    if result.is_unaffected:
        yield Paragraph(
            f"This changes no agent's context. Budgets: {_counts(result)}.", public=True
        )
        return
    yield Heading(
        f"The context budgets {'pass' if result.ok else 'fail'}: {_counts(result)}.", public=True
    )
    if result.review:
        new = (f"In {issue.path}, {issue.message}. It is new." for issue in result.newly_unmeasured)
        yield Bullets(
            [*_failures(result), *changes.findings(result.review), *islice(new, _PASSES_SHOWN)],
            public=True,
        )
        yield from changes.table(result.review)
    # With a base, a pass that the change did not touch is only counted.
    listed = list(_listed([v for v in result.verdicts if not (result.review and _is_quiet(v))]))
    rules = [r for r in result.rules if not (result.review and r.status is Status.PASS)]
    columns = [
        Column("status", public=True),
        Column("budget", public=True),
        *map(number_column, ("size", "limit", "change")),
        Column("about", Align.FIT, public=True),
    ]
    rows = list(map(_row, listed))
    rows += ([_LABELS[rule.status], rule.rule, "", "", "", _rule_subject(rule)] for rule in rules)
    if rows:
        yield from (Gap(), Table(columns, rows))
    for verdict, _, alike in listed:
        if verdict.breaches:
            about = f" ({subject(verdict)})" if subject(verdict) else ""
            title = f"{verdict.name} {_COUNTED_AS[verdict.status]}{about}"
            yield Heading(title, _HEADING_TONES[verdict.status], public=True)
            also = [f"The figures are the same from {wording.and_list(alike)}."] if alike else []
            yield Bullets([*reasons(verdict), *also], public=True)
    for rule in result.rules:
        if rule.findings:
            title = f"{rule.rule} {_COUNTED_AS[rule.status]}"
            yield Heading(title, _HEADING_TONES[rule.status], public=True)
            yield Bullets(list(_rule_reasons(rule)), public=True)
    yield Gap()
    sized = (verdict for verdict in result.verdicts if verdict.actual is not None)
    if not result.is_log and any(verdict.status is Status.FAIL for verdict in sized):
        yield Paragraph(f"Trim the files, or raise the limit in {result.config}.", public=True)
    yield from (Paragraph(note, Tone.MUTED, public=True) for note in _footnotes(result))


def _is_quiet(verdict: Verdict) -> bool:
    return verdict.status is Status.PASS and verdict.actual == verdict.base


def _failures(result: CheckResult) -> Iterator[str]:
    """Explain the first failure, and name the others if they are few."""
    verdicts = [verdict for verdict in result.verdicts if verdict.status is Status.FAIL]
    failed = [verdict.name for verdict in verdicts]
    failed += (rule.rule for rule in result.rules if rule.status is Status.FAIL)
    if not failed:
        return
    first, *others = (f"“{name}”" for name in dict.fromkeys(failed))
    if verdicts:
        about = subject(verdicts[0])
        first += (f" ({about})" if about else "") + _excess(verdicts[0])
    rest = f"{len(others):,} others" if others[_FAILURES_NAMED:] else wording.and_list(others)
    yield f"It fails {first}." + (f" It also fails {rest}." if others else "")


def _excess(verdict: Verdict) -> str:
    breach = next(
        b for b in verdict.breaches if b.limit_kind is not LimitKind.WARN and not b.is_old
    )
    if breach.limit_kind is LimitKind.TEXT:
        return ""
    limit = amount(verdict, breach.limit, is_limit=True)
    return f", by {amount(verdict, breach.excess)} over its {breach.limit_kind} of {limit}"


def subject(verdict: Verdict) -> str:
    """Say what was measured, where the budget's name does not."""
    words = []
    if verdict.directory not in (None, "."):
        words.append(f"from {verdict.directory}")
    if verdict.path and verdict.measure is Measure.WORST_PATH:
        words.append(f"reading {verdict.path}")
    if verdict.path and verdict.measure is Measure.FILE:
        words.append(verdict.path)
    if verdict.measure is Measure.PEAK and verdict.turn:
        words.append(f"turn {verdict.turn:,}")
    if verdict.remark:
        words.append(verdict.remark)
    return ", ".join(words)


def amount(verdict: Verdict, value: float | None, *, is_limit: bool = False) -> str:
    if value is None:
        return ""
    if verdict.measure is not Measure.COST:
        basis = Basis.COUNTED if is_limit else verdict.basis or Basis.COUNTED
        return numbers.tokens(int(value), basis)
    # An excess that rounding would hide is given in full.
    return f"${value:.8f}".rstrip("0") if 0 < value < 0.001 else numbers.dollars(value)


def reasons(verdict: Verdict) -> Iterator[str]:
    """Give the excess and where its limit is set, then what grew or else what is largest."""
    yield from (_breach(verdict, breach) for breach in verdict.breaches)
    if verdict.grown and not all(breach.is_old for breach in verdict.breaches):
        yield from (_growth(verdict, growth) for growth in verdict.grown)
    elif verdict.largest:
        named = (f"{name} ({numbers.tokens(size, basis)})" for name, size, basis in verdict.largest)
        yield f"Most of it is {', '.join(named)}."


def _counts(result: CheckResult) -> str:
    counts = result.status_counts
    return ", ".join(f"{counts[key]:,} {word}" for key, word in _COUNTED_AS.items() if counts[key])


def _listed(verdicts: Sequence[Verdict]) -> Iterator[_Listed]:
    """Directories with the same figures share a row. The largest of many passes stands for all."""
    for _, group in groupby(verdicts, key=lambda verdict: verdict.budget):
        own = list(group)
        passes = [verdict for verdict in own if verdict.status is Status.PASS]
        yield from _by_figures([verdict for verdict in own if verdict.status is not Status.PASS])
        if len(passes) > _PASSES_SHOWN:
            largest = max(passes, key=lambda verdict: verdict.actual or 0)
            yield _Listed(largest, f"and {len(passes) - 1:,} more that pass")
        else:
            yield from _by_figures(passes)


def _by_figures(verdicts: Sequence[Verdict]) -> Iterator[_Listed]:
    groups: dict[Verdict, list[Verdict]] = {}
    for verdict in verdicts:
        is_foldable = verdict.measure is Measure.STARTUP and verdict.directory != "."
        key = replace(verdict, directory=None, path=None) if is_foldable else verdict
        groups.setdefault(key, []).append(verdict)
    for first, *others in groups.values():
        if len(others) < _FEWEST_FOLDED:
            yield from map(_Listed, (first, *others))
        else:
            directories = [other.directory or "." for other in others]
            yield _Listed(first, f"and {len(others):,} more alike", directories)


def _row(listed: _Listed) -> Row:
    verdict = listed.verdict
    return [
        _LABELS[verdict.status],
        shorten(verdict.name, _LONGEST_NAME),
        amount(verdict, verdict.actual),
        amount(verdict, verdict.limit, is_limit=True),
        _change(verdict),
        ", ".join(filter(None, (subject(verdict), listed.more))),
    ]


def _change(verdict: Verdict) -> str:
    if verdict.actual is None or verdict.base is None:
        return "new" if any(growth.started_loading for growth in verdict.grown) else ""
    return f"{int(verdict.actual - verdict.base):+,}" if verdict.actual != verdict.base else ""


def _breach(verdict: Verdict, breach: Breach) -> str:
    old = " It is no worse than at the base." if breach.is_old else ""
    if breach.limit_kind is LimitKind.TEXT:
        return f"The text is required by {breach.set_at}.{old}"
    excess = amount(verdict, breach.excess)
    limit = amount(verdict, breach.limit, is_limit=True)
    return f"It is over by {excess}: {breach.limit_kind} is {limit}, set in {breach.set_at}.{old}"


def _growth(verdict: Verdict, growth: Growth) -> str:
    size, (edited, heading) = amount(verdict, growth.tokens), growth.edit
    if edited.path != growth.path:
        return f"{edited} makes {growth.path} load, which adds {size}."
    verb = (
        "is new and adds"
        if growth.is_new
        else "now loads and adds"
        if growth.started_loading
        else "grew by"
    )
    under = f", most under the heading “{one_line(heading, 80)}”" if heading else ""
    return f"{edited} {verb} {size}{under}."


def _rule_subject(verdict: RuleVerdict) -> str:
    is_run = verdict.status is not Status.SKIPPED
    count = numbers.plural(len(verdict.findings), "finding") if is_run else None
    return ", ".join(filter(None, (count, verdict.remark)))


def _rule_reasons(verdict: RuleVerdict) -> Iterator[str]:
    yield from map(finding_sentence, verdict.findings[:_FINDINGS_SHOWN])
    if unlisted := len(verdict.findings[_FINDINGS_SHOWN:]):
        yield f"There are {unlisted:,} more."
    yield f"fail_on is set in {verdict.set_at}. Run ctxscope advise . --all to see the fix."


def _footnotes(result: CheckResult) -> Iterator[str]:
    for issue in result.unmeasured:
        new = " (new since the base)" if issue in result.newly_unmeasured else ""
        yield f"In {FileLine(issue.path, issue.line)}, {issue.message}{new}."
    yield from result.remarks
    on = "" if result.source == "." else f" on {result.source}"
    base = f", against the merge base {result.base[:_SHORT_COMMIT]}" if result.base else ""
    yield f"This checked the budgets in {result.config}{on}{base}."
    for agent, model, tokenizer, basis in result.methods:
        totals = "The provider reported the totals, and ctxscope" if result.is_log else "ctxscope"
        named = f", with the tokenizer {tokenizer}" if basis is Basis.COUNTED else ""
        yield f"{totals} {basis} the parts for {agent} on {model}{named}."
