"""This module reads each sentence of a text as clauses, with what introduces it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ctxscope.analysis.directives.clauses import Clause, parse_clauses
from ctxscope.analysis.directives.splitting import Sentence, sentences_in_blocks
from ctxscope.analysis.directives.text_blocks import TextBlock


@dataclass(frozen=True, slots=True)
class ParsedSentence:
    """This is a sentence as read in one language."""

    sentence: Sentence
    clauses: list[Clause]
    block: TextBlock
    lead: list[Clause]
    """This holds the last clause, in each reading, of the heading or line that introduces it."""
    heading: list[Clause]
    """This holds every clause of the nearest heading above it."""

    @property
    def asks(self) -> bool:
        return _ending(self.sentence).endswith(("?", "?!"))

    @property
    def introduces(self) -> bool:
        return _ending(self.sentence).endswith(":")

    def is_under(self, cue: str) -> bool:
        return any(clause.has(cue) for clause in self.lead)

    def has(self, cue: str) -> bool:
        return any(clause.has(cue) for clause in self.clauses)

    def asserted(self) -> Iterator[tuple[int, Clause]]:
        """Yield the clauses that the writer says in earnest: not asked, quoted or narrated."""
        skipping = False
        for index, clause in enumerate(self.clauses):
            shares_subject = clause.link in clause.language.joiners and clause.has("bare_verb")
            if skipping and shares_subject:
                continue
            asked = self.asks and index == len(self.clauses) - 1 and not clause.has("request")
            questions = asked or clause.has("question")
            skipping = questions or clause.has("narration")
            if not questions:
                yield index, clause
            if clause.has("reporting"):
                return


def parse(text: str) -> Iterator[list[ParsedSentence]]:
    """Yield each sentence's readings. There are several where the languages tie."""
    lead: list[Clause] = []
    heading: list[Clause] = []
    lead_end = 0
    for block, sentence in sentences_in_blocks(text):
        if block.kind in ("pasted", "aside"):
            continue
        if block.kind != "item" and text.count("\n", lead_end, block.start) > 1:
            lead = []
        lead_end = block.end
        readings = [clauses for clauses in parse_clauses(sentence.text) if clauses]
        yield [ParsedSentence(sentence, clauses, block, lead, heading) for clauses in readings]
        if block.kind == "heading":
            heading = [clause for clauses in readings for clause in clauses]
        if block.kind == "heading" or _ending(sentence).endswith(":"):
            lead = [clauses[-1] for clauses in readings]


def _ending(sentence: Sentence) -> str:
    return sentence.text.rstrip("*_) ")
