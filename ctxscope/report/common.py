"""The blocks that several reports have in common."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ctxscope.model.document import Document
from ctxscope.model.vocabulary import Basis, Fidelity, Kind
from ctxscope.report import wording
from ctxscope.report.blocks import Block, Gap, Hint, Say
from ctxscope.report.lines import BOLD, DIM, Cell
from ctxscope.report.palette import LOOKS

if TYPE_CHECKING:
    from ctxscope.analysis.standing import Directive

BAD, WARY, GOOD = "#e5534b", "#c9a400", "#62ad45"
LOST: Cell = ("✗", BAD)
NO_DIRECTIVES = "No directives found. --pin TEXT follows a sentence of your own."

_LONGEST_TRACED = 50


def title(document: Document) -> Iterator[Block]:
    yield Say(wording.heading(document), BOLD)
    yield Say(wording.occupancy(document))


def kind_name(kind: Kind) -> Cell:
    return LOOKS[kind].name, LOOKS[kind].colour


def small_print(document: Document, *notes: str) -> Iterator[Block]:
    yield Gap()
    yield from (Say(note, DIM) for note in notes)
    if document.fidelity is Fidelity.PARTIAL:
        yield Say(f"Partial: {wording.FIDELITY[Fidelity.PARTIAL]}.", DIM)
    mark = "; ~ marks an estimate" if document.basis is Basis.ESTIMATED else ""
    yield Say(f"Parts {wording.method(document)}{mark}.", DIM)


def trace_hint(directive: "Directive", document: Document) -> Hint:
    text = opening(directive.text)
    return Hint("Follow one through every turn", trace_command(text, document))


def trace_command(text: str, document: Document) -> str:
    return wording.command("trace", *(["--"] * text.startswith("-")), text, wording.ref(document))


def opening(sentence: str) -> str:
    """Enough of a sentence to find it by, less the marks that matching ignores."""
    words = sentence.replace("`", "").replace("*", "").split()
    while len(words) > 1 and len(" ".join(words)) > _LONGEST_TRACED:
        words.pop()
    return " ".join(words).rstrip(".!")
