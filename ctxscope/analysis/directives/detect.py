"""This module decides which sentences set a standing rule, and which lift one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ctxscope.analysis.directives.clauses import Clause, parse_clauses
from ctxscope.analysis.directives.splitting import Sentence, sentences_in_blocks
from ctxscope.analysis.directives.text_blocks import TextBlock

# Past this many characters a typed sentence is a run-on, and only its rule is worth quoting.
_RUN_ON = 280
_LABEL_MARKS = (":", "-", "--", "—", "–", "→", "->", "=>")


@dataclass(frozen=True, slots=True)
class _ParsedSentence:
    """This is a sentence as read in one language, with the block that it stands in."""

    clauses: list[Clause]
    block: TextBlock
    asks: bool
    lead: list[Clause]
    """This holds the last clause, in each reading, of the heading or line that introduces it."""

    def is_under(self, cue: str) -> bool:
        return any(clause.has(cue) for clause in self.lead)


_Finder = Callable[[_ParsedSentence], Iterator[int]]


def in_chat(text: str) -> list[Sentence]:
    """Return the standing rules in what a user typed."""
    return list(_search(text, _typed_rules, _RUN_ON))


def in_file(text: str) -> list[Sentence]:
    """Return the rules in an instruction file, where a plain imperative is one."""
    return list(_search(text, _written_rules, 3 * _RUN_ON))


def retractions(text: str) -> list[Sentence]:
    """Return the typed changes of mind that lift or replace an earlier rule."""
    return list(_search(text, _changes_of_mind, _RUN_ON))


def _search(text: str, finder: _Finder, longest: int) -> Iterator[Sentence]:
    lead: list[Clause] = []
    lead_end = 0
    for block, sentence in sentences_in_blocks(text):
        if block.kind in ("pasted", "aside"):
            continue
        if block.kind != "item" and text.count("\n", lead_end, block.start) > 1:
            lead = []
        lead_end = block.end
        ending = sentence.text.rstrip("*_) ")
        for clauses in parse_clauses(sentence.text):
            found = list(
                finder(_ParsedSentence(clauses, block, ending.endswith(("?", "?!")), lead))
            )
            if found and len(sentence.text) > longest:
                yield from _excerpts(sentence, clauses, found)
            elif found:
                yield sentence
            if found:
                break
        if block.kind == "heading" or ending.endswith(":"):
            lead = [clauses[-1] for clauses in parse_clauses(sentence.text) if clauses]


def _excerpts(sentence: Sentence, clauses: list[Clause], found: list[int]) -> Iterator[Sentence]:
    """Return the clauses found in a run-on, each with the neighbours it needs to make sense."""
    kept = set(found)
    for index in found:
        if index and (clauses[index - 1].has("condition") or clauses[index].has("refers_back")):
            kept.add(index - 1)
        if index + 1 < len(clauses) and clauses[index + 1].has("qualifier"):
            kept.add(index + 1)
    start = 0
    for index in sorted(kept):
        if index - 1 not in kept:
            start = clauses[index].start
        if index + 1 not in kept:
            yield sentence.part(start, clauses[index].end)


def _asserted(parsed: _ParsedSentence) -> Iterator[tuple[int, Clause]]:
    """Yield the clauses that the writer says in earnest: not asked, quoted or told as a story."""
    skipping = False
    for index, clause in enumerate(parsed.clauses):
        shares_subject = clause.link in clause.language.joiners and clause.has("bare_verb")
        if skipping and shares_subject:
            continue
        asked = parsed.asks and index == len(parsed.clauses) - 1 and not clause.has("request")
        questions = asked or clause.has("question")
        skipping = questions or clause.has("narration")
        if not questions:
            yield index, clause
        if clause.has("reporting"):
            return


def _typed(parsed: _ParsedSentence) -> Iterator[tuple[int, Clause]]:
    if parsed.block.kind not in ("quote", "cell") and not parsed.is_under("reporting"):
        yield from _asserted(parsed)


def _typed_rules(parsed: _ParsedSentence) -> Iterator[int]:
    announced = parsed.is_under("announcement")
    scoped = announced
    for index, clause in _typed(parsed):
        if clause.has("one_off"):
            if clause.has("condition"):
                return
            continue
        following = parsed.clauses[index + 1 : index + 2]
        standing = scoped or clause.has("standing") or any(c.has("afterthought") for c in following)
        sets_rule = (
            clause.has("rule")
            or clause.has("typed_rule")
            or (standing and clause.has("order"))
            or (scoped and clause.has("convention"))
            or (announced and not clause.has("narration"))
            or (clause.has("choice") and any(c.has("contrast") for c in following))
        )
        if sets_rule and not clause.has("remark") and not clause.has("lifting"):
            yield index
        announced = clause.has("announcement")
        scoped = announced or clause.has("scope")


def _written_rules(parsed: _ParsedSentence) -> Iterator[int]:
    if parsed.block.kind == "heading" or not parsed.clauses:
        return
    if parsed.block.kind == "item" and parsed.is_under("list_of_rules"):
        yield 0
        return
    first = parsed.clauses[0]
    is_glossary = parsed.block.kind == "cell" or parsed.is_under("list_of_facts")
    may_order = not is_glossary
    for index, clause in _asserted(parsed):
        if index == 1 and clause.link in (*_LABEL_MARKS, "(") and first.has("name"):
            is_glossary = True
            may_order = False
        elif index and clause.link in (*_LABEL_MARKS, ";"):
            may_order = not is_glossary
        is_order = may_order and (clause.has("order") or clause.has("convention"))
        is_label = index == 0 and _is_label(parsed)
        if (clause.has("rule") or (is_order and not is_label)) and not clause.has("remark"):
            yield index
        may_order = not is_glossary and (
            clause.has("condition") or (may_order and index > 0 and clause.link != "(") or is_label
        )


def _is_label(parsed: _ParsedSentence) -> bool:
    """Say whether it opens like "Build system: Vite", which only looks like an order."""
    first, *rest = parsed.clauses
    is_short = first.phrase.count(" ") <= 2 and not first.has("choice")
    return is_short and (rest[0].link in _LABEL_MARKS if rest else first.phrase.count(" ") == 1)


def _changes_of_mind(parsed: _ParsedSentence) -> Iterator[int]:
    reconsiders = False
    for index, clause in _typed(parsed):
        reconsiders = reconsiders or clause.has("second_thought")
        if clause.has("lifting") or (reconsiders and clause.has("permission")):
            yield index
