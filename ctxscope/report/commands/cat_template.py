"""`cat --format template` prints a chat template's string, its count, and what it lacks."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ctxscope.assembly.chat_template import TemplatedPrompt
from ctxscope.model.enums import Fidelity, Kind
from ctxscope.model.text import one_line, printable
from ctxscope.report import numbers, wording
from ctxscope.report.palette import KIND_STYLES
from ctxscope.wire.chat_template.render import Mark

if TYPE_CHECKING:
    from rich.text import Text


Mask = Callable[[str], str]

_STYLES = {
    False: f"bold reverse {KIND_STYLES[Kind.TOOLS].colour}",
    True: f"underline {KIND_STYLES[Kind.RULES].colour}",
    None: "bold",
}


def pieces(prompt: TemplatedPrompt, mask: Mask) -> Iterator[tuple[str, Mark | None]]:
    """Yield the whole string, cut at the marks."""
    text = prompt.rendering.text
    done = 0
    for mark in prompt.rendering.marks:
        yield mask(text[done : mark.start]), None
        yield text[mark.start : mark.end], mark
        done = mark.end
    yield mask(text[done:]), None


def coloured(prompt: TemplatedPrompt, mask: Mask) -> "Text":
    from rich.text import Text

    text = Text(no_wrap=True, overflow="ignore")
    for piece, mark in pieces(prompt, mask):
        text.append(printable(piece), _STYLES[mark.typed] if mark else None)
    return text


def summary(prompt: TemplatedPrompt) -> str:
    marks, typed = prompt.rendering.marks, prompt.typed_marks
    own = f"{numbers.plural(len(marks) - (typed or 0), 'mark')}"
    split = own if typed is None else f"{own} from the template, {typed:,} typed inside messages"
    return f"{prompt.tokens:,} tokens, counted with {one_line(prompt.document.tokenizer)}; {split}"


def warnings(prompt: TemplatedPrompt) -> Iterator[str]:
    rendering, typed = prompt.rendering, prompt.typed_marks
    if rendering.changes:
        why = one_line(rendering.refusal or "")
        yield f"the template refused this document ({why}), so {'; '.join(rendering.changes)}"
    if rendering.left_out:
        listed = ", ".join(numbers.plural(n, kind) for kind, n in rendering.left_out.items())
        yield f"the template leaves out {listed}; the string and its count do too"
    if prompt.textless:
        blocks = numbers.plural(prompt.textless, "block")
        yield f"left out {blocks} with no text: images, files or encrypted reasoning"
    if prompt.document.fidelity is Fidelity.PARTIAL:
        yield f"this string is incomplete. {wording.completeness(prompt.document)}"
    if typed is None:
        yield "the template acts on marks inside messages, so its own cannot be told from those"
    elif typed:
        marks = numbers.plural(typed, "mark")
        yield f"{marks} typed inside messages: the tokenizer gives them the ids of real ones"
