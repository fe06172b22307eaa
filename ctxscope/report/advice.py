"""`advise`: each finding with its stakes, evidence and fix."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.analysis.advice.ranking import Advice
from ctxscope.model.document import Document
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Fidelity
from ctxscope.report import common, figures
from ctxscope.report.blocks import Block, Gap, Heading, Say, View
from ctxscope.report.lines import BOLD, DIM

_LEAST_COST = 0.0005
_SHOWN_OF_A_RULE = 3
_LONGEST_EVIDENCE = 160


def render(advice: Advice, view: View) -> Iterator[Block]:
    document = advice.document
    yield from common.title(document)
    yield Gap()
    yield Say(_tally(advice.findings), BOLD if advice.findings else common.GOOD)
    shown = _shown(advice.findings, view)
    fixes: set[str] = set()
    for finding in shown:
        yield from _entry(finding, document, view, finding.fix in fixes)
        fixes.add(finding.fix)
    if folded := Counter(each.rule for each in advice.findings) - Counter(f.rule for f in shown):
        yield Gap()
        named = ", ".join(f"{count:,} {rule}" for rule, count in folded.items())
        yield Say(f"Not shown: {named}; --all lists them", DIM)
    yield from common.small_print(document, *_limits(advice))


def place(finding: Finding) -> str:
    if finding.path:
        return one_line(finding.path, 1000) + (f":{finding.line}" if finding.line else "")
    return f"turn {finding.turn:,}" if finding.turn else ""


def sentence(finding: Finding) -> str:
    """The message, with its file named once."""
    message = one_line(finding.message, 1000)
    if not finding.path:
        return message
    name = one_line(finding.path, 1000)
    if message.startswith(f"{name} "):
        return place(finding) + message.removeprefix(name)
    return f"{place(finding)}: {message}"


def stake(finding: Finding, document: Document) -> str:
    """Such as `1,200 tokens × 30 turns, $0.018`."""
    if not finding.tokens:
        return ""
    size = f"{figures.tokens(finding.tokens, document.basis)} token{'s' * (finding.tokens != 1)}"
    if document.fidelity is Fidelity.PREDICTED:
        return f"{size} in every request" if finding.turns else size
    turns = f" × {figures.plural(finding.turns, 'turn')}" if finding.turns else ""
    cost = f", {figures.dollars(finding.cost)}" if (finding.cost or 0) >= _LEAST_COST else ""
    return size + turns + cost


def _tally(findings: Sequence[Finding]) -> str:
    counts = Counter(each.severity for each in findings)
    said = " and ".join(figures.plural(counts[each], each) for each in Severity if counts[each])
    return said + ", by tokens × turns" * (len(findings) > 1) if said else "Nothing to fix."


def _shown(findings: Sequence[Finding], view: View) -> list[Finding]:
    """A few of each rule, so that one fault made many times does not hide the others."""
    seen: Counter[str] = Counter()
    shown = []
    for each in findings:
        seen[each.rule] += 1
        if view.unfold or (
            each.severity is Severity.WARNING and seen[each.rule] <= _SHOWN_OF_A_RULE
        ):
            shown.append(each)
    return shown


def _entry(finding: Finding, document: Document, view: View, is_explained: bool) -> Iterator[Block]:
    heading = " · ".join(filter(None, (finding.rule, stake(finding, document))))
    is_guess = finding.severity is Severity.NOTE
    yield Heading(f"{heading} (note)") if is_guess else Heading(heading, common.WARY)
    yield Say(sentence(finding), indent=2)
    if finding.evidence and not view.shared:
        yield Say(f"“{one_line(finding.evidence, _LONGEST_EVIDENCE)}”", "italic", 2)
    if not is_explained:
        yield Say(f"Fix: {finding.fix}", DIM, 2)


def _limits(advice: Advice) -> Iterator[str]:
    if advice.ignored:
        yield f"The config ignores {figures.plural(advice.ignored, 'more finding')}."
    if not advice.has_setup:
        yield "The set-up was not looked at: its files are not on this machine."
    if any(each.severity is Severity.NOTE for each in advice.findings):
        yield "A note is a guess."
