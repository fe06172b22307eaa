"""This module tells an instruction file's rules from its descriptions, headings and recipes."""

from ctxscope.analysis.directives.parsing import ParsedSentence, parse
from ctxscope.analysis.directives.splitting import Sentence

_LABEL_MARKS = (":", "-", "--", "—", "–", "→", "->", "=>")


def in_file(text: str) -> list[Sentence]:
    """Return the rules in an instruction file, where a plain imperative is one."""
    found = (readings for readings in parse(text) if any(_is_rule(p, text) for p in readings))
    return [readings[0].sentence for readings in found]


def _is_rule(parsed: ParsedSentence, text: str) -> bool:
    block = parsed.block
    if block.kind == "heading":
        return False
    opens_item = block.kind == "item" and not text[block.start : parsed.sentence.start].strip()
    if opens_item and (parsed.is_under("list_of_rules") or parsed.is_under("obligation")):
        return True
    said = [clause for _, clause in parsed.asserted() if not clause.has("remark")]
    if any(clause.has("rule") or clause.has("obligation") for clause in said):
        return True
    is_among_rules = any(clause.has("rules_heading") for clause in parsed.heading)
    is_recipe = any(clause.has("recipe_heading") for clause in parsed.heading)
    shows_a_command = parsed.introduces and parsed.has("runs_a_command")
    if (block.is_numbered or is_recipe or shows_a_command) and not is_among_rules:
        return False
    is_named = parsed.clauses[0].has("name") or _is_label(parsed) or parsed.introduces
    return (opens_item and is_among_rules and not is_named) or _gives_an_order(parsed)


def _gives_an_order(parsed: ParsedSentence) -> bool:
    is_glossary = parsed.block.kind == "cell" or parsed.is_under("list_of_facts")
    may_order = not is_glossary
    has_occasion = parsed.clauses[0].has("occasion")
    for index, clause in parsed.asserted():
        if index == 1 and clause.link in (*_LABEL_MARKS, "(") and parsed.clauses[0].has("name"):
            is_glossary = True
            may_order = False
        elif index and clause.link in (*_LABEL_MARKS, ";"):
            may_order = not is_glossary
        is_order = may_order and (clause.has("order") or clause.has("convention"))
        is_label = index == 0 and _is_label(parsed)
        is_in_a_series = index > 0 and clause.link in clause.language.additions and not has_occasion
        if is_order and not is_label and not is_in_a_series and not clause.has("remark"):
            return True
        goes_on = may_order and index > 0 and clause.link != "("
        may_order = not is_glossary and (
            has_occasion or clause.has("condition") or goes_on or is_label
        )
    return False


def _is_label(parsed: ParsedSentence) -> bool:
    """Say whether it opens like "Build system: Vite", which only looks like an order."""
    first, *rest = parsed.clauses
    is_short = first.phrase.count(" ") <= 2 and not first.has("choice")
    return is_short and (rest[0].link in _LABEL_MARKS if rest else first.phrase.count(" ") == 1)
