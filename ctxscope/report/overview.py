"""This module answers the first three questions about a session, for the TUI and the page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxscope.analysis.cost.attribution import Overhead
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.groupings import GroupKey
from ctxscope.analysis.cost.what_if import Change, Lever
from ctxscope.analysis.history import BranchHistory, Certainty, Directive
from ctxscope.model.document import Document
from ctxscope.model.enums import Kind
from ctxscope.model.session import Bill
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.palette import KIND_STYLES, Tone

_NEARLY_FULL = 0.85
_WORTH_NAMING = 0.03
_LONGEST_QUOTE = 70
_CAUSES: dict[str, str] = {
    Kind.UNSEEN: "unseen text",
    Kind.TOOLS: "tool definitions",
    Kind.SYSTEM: "the system prompt",
    Kind.HISTORY: "earlier messages",
    Kind.SUMMARY: "the summary",
    Kind.PROMPT: "your prompt",
    Overhead.UNSEEN_HEAD: "system prompt and tools",
    Overhead.CACHE_MISSES: "cache misses",
    Overhead.OUTPUT: "the model's output",
    Overhead.SUBAGENTS: "subagents",
    Overhead.SIDE_REQUESTS: "side requests",
}


class Answer(NamedTuple):
    wordings: Sequence[str]
    """These say the same thing, from the fullest to the shortest."""
    tone: Tone = Tone.PLAIN


def fullness(document: Document) -> Answer:
    total = ("~" if document.reported is None else "") + numbers.rounded(document.total)
    full = f"The window is {document.total / document.window:.0%} full"
    kinds = sorted(document.kinds.items(), key=lambda item: -item[1])[:2]
    named = [f"{_cause(kind)} ({tokens / max(document.size, 1):.0%})" for kind, tokens in kinds]
    one_cause, two_causes = (
        f", led by {' and '.join(named[:count])}." if named else "." for count in (1, 2)
    )
    when, briefly_when = _next_compaction(document)
    sized = f"{full} ({total} tokens)"
    wordings = (
        sized + two_causes + when,
        sized + one_cause + when,
        full + one_cause + when,
        full + one_cause + briefly_when,
        full.removeprefix("The window is ") + one_cause + briefly_when,
    )
    is_near = document.total >= (document.threshold or document.window) * _NEARLY_FULL
    return Answer(wordings, Tone.WARNING if is_near else Tone.PLAIN)


def _next_compaction(document: Document) -> tuple[str, str]:
    """Return a long wording and a short one."""
    if document.threshold is None:
        return "", ""
    if (left := document.threshold - document.total) <= 0:
        return " It is due to compact.", " It is due to compact."
    at = numbers.rounded(document.threshold)
    return f" It compacts at {at}, in {numbers.rounded(left)} tokens.", f" Compacts at {at}."


def spending(
    totals: Bill, bill: ItemisedBill | None, subject: str = "The session has cost"
) -> Answer:
    """`bill` is None until its causes have been worked out."""
    if bill is not None and not bill.requests:
        return Answer(["The log holds no usage, so it has no cost."], Tone.MUTED)
    at_least = "at least " if totals.unpriced else ""
    cost = f"{at_least}{numbers.dollars(totals.total)}"
    rows = bill.groupings.rows(GroupKey.KIND) if bill else ()
    if totals.total is None:
        share = rows[0].tokens / max(sum(bill.tokens), 1) if bill and rows else 0
        most = f" {share:.0%} of the tokens billed were {_cause(rows[0].key)}." if rows else ""
        return Answer([f"No price is known.{most}"], Tone.PLAIN if rows else Tone.MUTED)
    if not (bill and rows and bill.total):
        return Answer([f"{subject} {cost} at API prices."])
    why = f"{rows[0].cost / bill.total:.0%} of it for {_cause(rows[0].key)}."
    saving = next((s for s in bill.savings if s.likely >= bill.total * _WORTH_NAMING), None)
    amount = f"~{numbers.dollars(saving.likely)}" if saving else ""
    tips = [f" To save {amount}, {tip}." for tip in _tips(saving.change)] if saving else []
    long, short = tips or ["", ""]
    return Answer(
        [
            f"{subject} {cost} at API prices, {why}{long}",
            f"{subject} {cost}, {why}{long}",
            f"{subject} {cost}, {why}{short}",
            f"It cost {cost}, {why}{short}",
            f"{cost}, {why.replace(' of it', '')}{short}",
            f"{cost}, {why}",
        ]
    )


def _tips(change: Change) -> tuple[str, str]:
    """Return a long wording and a short one."""
    tokens = numbers.rounded(change.tokens)
    return {
        Lever.FRESH_AFTER_IDLE: ("start a new session after a long pause", "restart after pauses"),
        Lever.COMPACT_AT: (f"compact at {tokens} tokens", "compact sooner"),
        Lever.CAP_OUTPUT: (f"cap tool output at {tokens} tokens", "cap tool output"),
    }.get(change.lever, ("trim the instructions, skills and servers", "trim the set-up"))


def losses(compactions: int, history: BranchHistory | None, *, may_quote: bool) -> Answer:
    """`history` is None until the branch has been followed."""
    if history is None or not history.prompts:
        if not compactions:
            return Answer(
                ["The agent has not compacted, so no summary has replaced your words."], Tone.MUTED
            )
        return Answer([f"The agent has compacted {wording.times(compactions)}."], Tone.MUTED)
    lacking = sum(not status.is_whole for status in history.prompts)
    typed = numbers.plural(len(history.prompts), "earlier message")
    if not lacking:
        return Answer([f"The agent still has the words of your {typed}."], Tone.GOOD)
    wordings = list(_gone(lacking, typed, lost_rules(history), may_quote=may_quote))
    return Answer(wordings, Tone.WARNING)


def lost_rules(history: BranchHistory) -> list[Directive]:
    return [rule for rule in history.directives if rule.typed and rule.key in history.absent]


def _gone(
    lacking: int, typed: str, rules: Sequence[Directive], *, may_quote: bool
) -> Iterator[str]:
    gone = f"The agent has lost all or part of {lacking:,} of your {typed}"
    if rules:
        is_sure = all(rule.certainty is Certainty.DECLARED for rule in rules)
        counted = numbers.plural(len(rules), "rule" if is_sure else "likely rule")
        if may_quote:
            quote = f"“{one_line(rules[0].text, _LONGEST_QUOTE)}”"
            yield f"{gone}, such as {quote}"
            yield f"The agent has lost {counted} of yours: {quote}"
        yield f"{gone}, with {counted}. Say again what still holds."
        yield f"The agent has lost {counted} of yours. Say again what still holds."
    else:
        yield f"{gone}. Say again what still holds."
        counted = numbers.plural(lacking, "message")
        yield f"The agent has lost words of {counted}. Say again what still holds."


def _cause(key: str) -> str:
    return _CAUSES.get(key) or KIND_STYLES[Kind(key)].name.lower()
