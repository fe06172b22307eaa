"""A document through a chat template: the string, its count, and what it lacks."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ctxscope.assembly.flat import Flat
from ctxscope.model.text import one_line, printable
from ctxscope.model.vocabulary import Fidelity, Kind
from ctxscope.report import figures
from ctxscope.report.palette import LOOKS
from ctxscope.wire.templates import Mark

if TYPE_CHECKING:
    from rich.text import Text

Mask = Callable[[str], str]

_STYLES = {
    False: f"bold reverse {LOOKS[Kind.TOOLS].colour}",
    True: f"underline {LOOKS[Kind.RULES].colour}",
    None: "bold",
}


def pieces(flat: Flat, mask: Mask) -> Iterator[tuple[str, Mark | None]]:
    """The whole string, cut at the marks."""
    text, done = flat.rendering.text, 0
    for mark in flat.rendering.marks:
        yield mask(text[done : mark.start]), None
        yield text[mark.start : mark.end], mark
        done = mark.end
    yield mask(text[done:]), None


def coloured(flat: Flat, mask: Mask) -> "Text":
    from rich.text import Text

    text = Text(no_wrap=True, overflow="ignore")
    for piece, mark in pieces(flat, mask):
        text.append(printable(piece), _STYLES[mark.typed] if mark else None)
    return text


def summary(flat: Flat) -> str:
    marks, typed = flat.rendering.marks, flat.typed_marks
    own = f"{figures.plural(len(marks) - (typed or 0), 'mark')}"
    split = own if typed is None else f"{own} from the template, {typed:,} typed inside messages"
    return f"{flat.tokens:,} tokens, counted with {one_line(flat.document.tokenizer)}; {split}"


def warnings(flat: Flat) -> Iterator[str]:
    rendering, typed = flat.rendering, flat.typed_marks
    if rendering.changes:
        why = one_line(rendering.refusal or "")
        yield f"the template refused this document ({why}), so {'; '.join(rendering.changes)}"
    if rendering.left_out:
        listed = ", ".join(figures.plural(n, kind) for kind, n in rendering.left_out.items())
        yield f"the template leaves out {listed}; the string and its count do too"
    if flat.textless:
        blocks = figures.plural(flat.textless, "block")
        yield f"left out {blocks} with no text: images, files or sealed reasoning"
    if flat.document.fidelity is Fidelity.PARTIAL:
        yield "the source lacks some of what was sent, and so does this string"
    if typed is None:
        yield "the template acts on marks inside messages, so its own cannot be told from those"
    elif typed:
        marks = figures.plural(typed, "mark")
        yield f"{marks} typed inside messages: the tokenizer gives them the ids of real ones"
