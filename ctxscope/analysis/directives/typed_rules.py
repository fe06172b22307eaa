"""This module finds rules in what a user typed.

Only a declared rule is certain. Most sentences that read like a rule hold for one task at most, so
the cues give a ranking, and a cautious hint where a sentence also says that it lasts.
"""

import re
from collections.abc import Iterator

from ctxscope.analysis.directives.clauses import Clause
from ctxscope.analysis.directives.parsing import ParsedSentence, parse
from ctxscope.analysis.directives.splitting import Sentence
from ctxscope.analysis.directives.text_blocks import text_blocks

LONGEST_TYPED = 2_000
"""A message with more characters than this is nearly always a paste."""

_LONGEST_HINT = 300
_DECLARATION = re.compile(r"\**rule\** ?:\**[ \t]*", re.IGNORECASE)
_DEEPEST_DECLARATION = 1
"""A line that is indented further is a key in some pasted configuration."""
_LINE = re.compile(r"[^\r\n]*")
_INTRODUCED = re.compile(
    r"[ \t*]*\r?\n(?:[ \t]*\r?\n)?(?:"
    r"[ \t]*(?P<fence>```+|~~~+)(?s:.*?)(?P=fence)"
    r"|(?:[ \t]*(?:[-*+•–]|\d{1,3}[.)])[ \t].*\n?|[ \t]+\S.*\n?)++"
    r"|(?:[^\s]++[ \t]*(?:\r?\n|\Z))++)"
)


def declared_rules(text: str) -> list[Sentence]:
    """Return each line that starts with `rule:`, without that mark."""
    if "rule" not in text.lower():
        return []
    rules: list[Sentence] = []
    counted, number = 0, 1
    for block in text_blocks(text):
        if block.kind in ("quote", "cell", "aside") or block.indent > _DEEPEST_DECLARATION:
            continue
        for line in _LINE.finditer(text, block.start, block.end):
            if mark := _DECLARATION.match(text, line.start(), line.end()):
                number += text.count("\n", counted, mark.end())
                counted = mark.end()
                rest = text[mark.end() : line.end()].rstrip()
                rule = Sentence(rest, mark.end(), mark.end() + len(rest), number)
                introduces = not rest or rest.endswith(":")
                rules.append((_with_its_block(rule, text) if introduces else None) or rule)
    return [rule for rule in rules if rule.text]


def likely_rules(text: str) -> list[Sentence]:
    """Return the sentences that may be rules, each whole and with any list that it introduces."""
    declared = declared_rules(text) if len(text) <= LONGEST_TYPED else []
    rules: list[Sentence] = []
    for readings in _parse_unless_pasted(text):
        parsed = next((reading for reading in readings if _is_likely(reading)), None)
        if not parsed:
            continue
        rule = _with_its_block(parsed.sentence, text) if parsed.introduces else parsed.sentence
        if rule and not any(r.start < rule.end and rule.start < r.end for r in (*declared, *rules)):
            rules.append(rule)
    return rules


def candidates(text: str) -> list[Sentence]:
    """Return the sentences that have some cue of a rule. Few are rules, so this only ranks."""
    found = (r for r in _parse_unless_pasted(text) if any(any(_rule_clauses(p)) for p in r))
    return [readings[0].sentence for readings in found]


def _parse_unless_pasted(text: str) -> Iterator[list[ParsedSentence]]:
    return parse(text if len(text) <= LONGEST_TYPED else "")


def _with_its_block(sentence: Sentence, text: str) -> Sentence | None:
    block = _INTRODUCED.match(text, sentence.end)
    if not block:
        return None
    whole = text[sentence.start : block.end()].strip()
    start = text.index(whole, sentence.start)
    line = sentence.line + text.count("\n", sentence.start, start)
    return Sentence(whole, start, start + len(whole), line)


def _is_likely(parsed: ParsedSentence) -> bool:
    if len(parsed.sentence.text) > _LONGEST_HINT or parsed.has("one_off"):
        return False
    return any(lasts and not clause.has("about_product") for clause, lasts in _rule_clauses(parsed))


def _rule_clauses(parsed: ParsedSentence) -> Iterator[tuple[Clause, bool]]:
    """Yield each clause that reads as a rule, and whether its wording says that it lasts."""
    if parsed.block.kind in ("quote", "cell") or parsed.is_under("reporting"):
        return
    announced = scoped = lasts = parsed.is_under("announcement")
    for index, clause in parsed.asserted():
        if clause.has("one_off"):
            if clause.has("condition"):
                return
            continue
        following = parsed.clauses[index + 1 : index + 2]
        afterthought = any(other.has("afterthought") for other in following)
        is_choice = clause.has("choice") and any(other.has("contrast") for other in following)
        sets_rule = (
            clause.has("rule")
            or clause.has("typed_rule")
            or ((scoped or afterthought or clause.has("standing")) and clause.has("order"))
            or (scoped and clause.has("convention"))
            or (announced and not clause.has("narration"))
            or is_choice
        )
        if sets_rule and not clause.has("remark") and not clause.has("permission"):
            # After "and", even "always" is mostly one more detail of the task.
            says_so = clause.has("lasting") and clause.link not in clause.language.additions
            yield clause, lasts or afterthought or is_choice or says_so
        announced = clause.has("announcement")
        scoped = announced or clause.has("scope")
        lasts = announced or (scoped and clause.has("lasting"))
