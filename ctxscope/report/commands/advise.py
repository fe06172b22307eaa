"""`advise` reports each finding with its cost, its evidence and its fix."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ctxscope.analysis.advice.finding import Advice, Finding, Severity
from ctxscope.model.document import Document
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import Block, Gap, Heading, Paragraph, RenderOptions, not_shown
from ctxscope.report.palette import Span, Tone

_LEAST_COST = 0.0005
_SHOWN_OF_A_RULE = 3
_RULES_NAMED = 5
_CUT_RULES_SHOWN = 5
LONGEST_EVIDENCE = 160
ABOUT_NOTES = "A note is less certain than a warning, or worth less. Check it before you act."


def report(advice: Advice, document: Document, options: RenderOptions) -> Iterator[Block]:
    yield from wording.title(document)
    yield from findings(advice, {}, options)
    yield from wording.footnotes(document, *limits(advice))


def period_report(
    advice: Advice, short_refs: Mapping[str, str], options: RenderOptions
) -> Iterator[Block]:
    yield from (*findings(advice, short_refs, options), Gap())
    yield from (Paragraph(limit, Tone.MUTED, public=True) for limit in limits(advice))


def findings(
    advice: Advice, short_refs: Mapping[str, str], options: RenderOptions
) -> Iterator[Block]:
    found = advice.findings
    yield Gap()
    yield Paragraph(_summary(advice), Tone.STRONG if found else Tone.GOOD, public=True)
    shown = _shown(found, options)
    fixes: set[str] = set()
    for finding in shown:
        session = short_refs.get(finding.source or "")
        yield from _finding(finding, advice, session, is_fix_known=finding.fix in fixes)
        yield from _cut_rules(finding, options)
        fixes.add(finding.fix)
    if folded := _count_by_rule(found) - _count_by_rule(shown):
        named = wording.and_list([f"{count:,} {rule}" for rule, count in folded.items()])
        text = f"Add --all to see {named}.{_dearest_note(found, shown)}"
        yield from (Gap(), Paragraph(text, Tone.MUTED, public=True))


def _dearest_note(found: Sequence[Finding], shown: Sequence[Finding]) -> str:
    """Notes come last, so one that is folded can cost more than a warning that is shown."""
    note = next((finding for finding in found if finding.severity is Severity.NOTE), None)
    least = min((finding.cost for finding in shown if finding.cost), default=None)
    if not (note and note.cost and least) or note in shown or note.cost <= least:
        return ""
    return f" The dearest of those is a note on {note.rule}, at {numbers.dollars(note.cost)}."


def _count_by_rule(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(finding.rule for finding in findings)


def place(finding: Finding) -> str:
    if finding.path:
        return one_line(finding.path, 1000) + (f":{finding.line}" if finding.line else "")
    return f"turn {finding.turn:,}" if finding.turn else ""


def finding_sentence(finding: Finding) -> str:
    """Return the message, with its file named once."""
    message = one_line(finding.message, 1000)
    if not finding.path:
        return message
    name = one_line(finding.path, 1000)
    if message.startswith(f"{name} "):
        return place(finding) + message.removeprefix(name)
    return f"{place(finding)}: {message}"


def stake(finding: Finding, advice: Advice) -> str:
    """Say what a finding costs, such as `$0.018, 1,200 tokens × 30 turns`."""
    if not finding.tokens:
        return ""
    unit = "token" if finding.tokens == 1 else "tokens"
    size = f"{numbers.tokens(finding.tokens, advice.basis)} {unit}"
    if advice.document and advice.document.is_repo_view:
        return f"{size} in every request" if finding.turns else size
    turns = f" × {numbers.plural(finding.turns, 'turn')}" if finding.turns else ""
    cost = f"{numbers.dollars(finding.cost)}, " if (finding.cost or 0) >= _LEAST_COST else ""
    return cost + size + turns


def _summary(advice: Advice) -> str:
    findings = advice.findings
    if not findings:
        return "ctxscope found nothing to fix."
    counts = Counter(finding.severity for finding in findings)
    found = wording.and_list([numbers.plural(counts[key], key) for key in Severity if counts[key]])
    order = " The costliest come first." if len(findings) > 1 else ""
    if advice.total and advice.document:
        found += f" on turns that cost {numbers.dollars(advice.total)} at API prices"
    return f"ctxscope has {found}.{order}"


def _shown(findings: Sequence[Finding], options: RenderOptions) -> list[Finding]:
    """Show a few of each rule, so that one fault made many times does not hide the others.

    If there is no warning, show the dearest notes.
    """
    seen: Counter[str] = Counter()
    shown = []
    for finding in findings:
        seen[finding.rule] += 1
        if options.show_all or (
            finding.severity is Severity.WARNING and seen[finding.rule] <= _SHOWN_OF_A_RULE
        ):
            shown.append(finding)
    return shown or [finding for finding in findings if finding.cost][:_SHOWN_OF_A_RULE]


def _finding(
    finding: Finding, advice: Advice, session: str | None, *, is_fix_known: bool
) -> Iterator[Block]:
    heading = " · ".join(filter(None, (finding.rule, stake(finding, advice))))
    if finding.severity is Severity.NOTE:
        yield Heading(f"{heading} (note)", public=True)
    else:
        yield Heading(heading, Tone.WARNING, public=True)
    # A reference that is a path can name the user.
    public_text = "" if session and os.sep in session else None
    where = [Span(f" (in session {session})", public_text=public_text)] if session else []
    yield Paragraph([finding_sentence(finding), *where], indent=2, public=True)
    if finding.evidence:
        yield Paragraph(f"“{one_line(finding.evidence, LONGEST_EVIDENCE)}”", Tone.QUOTED, 2)
    if not is_fix_known:
        yield Paragraph(f"Fix: {finding.fix}", Tone.MUTED, 2, public=True)


def _cut_rules(finding: Finding, options: RenderOptions) -> Iterator[Block]:
    if rules := finding.cut_rules:
        lead = f"The cut drops {numbers.plural(len(rules), 'rule')}, which the model never gets:"
        shown = options.fold(rules, _CUT_RULES_SHOWN)
        yield Paragraph(lead, indent=2, public=True)
        for rule in shown:
            yield Paragraph(f"“{one_line(rule, LONGEST_EVIDENCE)}”", Tone.QUOTED, 4, public=True)
        yield from not_shown(rules, shown)


def limits(advice: Advice) -> Iterator[str]:
    if sum(bool(finding.cost) for finding in advice.findings) > 1:
        yield "Findings overlap, so do not add their costs."
    if fixable := sum(bool(finding.replacement) for finding in advice.findings):
        yield f"`ctxscope advise --patch` prints the fix for {fixable:,} of them."
    if advice.ignored:
        yield f"The config ignores {numbers.plural(advice.ignored, 'more finding')}."
    for rules, why in advice.not_run:
        named = (
            wording.and_list(rules)
            if len(rules) <= _RULES_NAMED
            else f"{rules[0]} and {len(rules) - 1} more rules"
        )
        yield f"ctxscope could not run {named}: {why}."
    if any(finding.severity is Severity.NOTE for finding in advice.findings):
        yield ABOUT_NOTES
