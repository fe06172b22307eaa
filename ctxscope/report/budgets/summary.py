"""A check as Markdown, for a job summary or a pull request's comment."""

from collections.abc import Iterator

from ctxscope.budgets.verdicts import Outcome, RuleVerdict, Status, Verdict
from ctxscope.report.budgets import sentences
from ctxscope.report.budgets.sentences import LABELS, amount
from ctxscope.report.markdown import inert, table_row


def render(outcome: Outcome) -> Iterator[str]:
    return (f"{line}\n" for line in _lines(outcome))


def _lines(outcome: Outcome) -> Iterator[str]:
    yield from ("### Context budgets", "", sentences.tally(outcome, inert), "")
    yield "| Status | Budget | Size | Limit | Change | Of |"
    yield "|---|---|--:|--:|--:|---|"
    rows = list(sentences.listed(outcome.verdicts))
    yield from (_row(*row) for row in rows)
    for rule in outcome.rules:
        yield f"| {_label(rule)} | {inert(rule.rule)} |  |  |  | {sentences.rule_subject(rule)} |"
    for verdict, _ in rows:
        if verdict.breaches:
            subject = sentences.subject(verdict, inert)
            yield from ("", f"{_label(verdict)} {inert(verdict.name)} {subject}".rstrip(), "")
            yield from (f"- {each}" for each in sentences.reasons(verdict, inert))
    for rule in outcome.rules:
        if rule.findings:
            yield from ("", f"{_label(rule)} {inert(rule.rule)}", "")
            yield from (f"- {each}" for each in sentences.rule_reasons(rule, inert))
    for line in (*sentences.unmeasured(outcome, inert), *outcome.remarks):
        yield from ("", line)
    yield from ("", ". ".join(sentences.heading(outcome, inert)) + ".")


def _row(verdict: Verdict, others: int) -> str:
    cells = (
        _label(verdict),
        inert(verdict.name),
        amount(verdict, verdict.actual),
        amount(verdict, verdict.limit, is_limit=True),
        sentences.change(verdict),
        sentences.subject(verdict, inert, others),
    )
    return table_row(cells)


def _label(verdict: Verdict | RuleVerdict) -> str:
    label = LABELS[verdict.status]
    return f"**{label}**" if verdict.status is Status.FAIL else label
