"""`prompts` reports each message that the user typed, and whether the agent still has it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ctxscope.analysis.prompts.states import PromptState, PromptStatus
from ctxscope.model.document import Document
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Block,
    Column,
    Gap,
    Hint,
    Paragraph,
    Quote,
    RenderOptions,
    Row,
    Table,
    number_column,
)
from ctxscope.report.palette import Span, Tone

SIGNS = {
    PromptState.PRESENT: Span("✓", Tone.GOOD),
    PromptState.QUOTED: Span("»", Tone.WARNING),
    PromptState.PARTLY: Span("½", Tone.WARNING),
    PromptState.GONE: Span("·", Tone.MUTED),
}
_COUNTED_AS = {
    PromptState.PRESENT: "still there",
    PromptState.QUOTED: "only quoted",
    PromptState.PARTLY: "partly there",
    PromptState.GONE: "gone",
}
_QUOTED = "Quoted means that a summary or a hook's text holds all of a message's words."
_GONE = "Gone means that no word-for-word copy is left. A paraphrase may still be there."


def report(
    document: Document, statuses: Sequence[PromptStatus], options: RenderOptions
) -> Iterator[Block]:
    yield from (Paragraph(wording.heading(document), Tone.STRONG, public=True), Gap())
    yield Paragraph(tally(statuses), Tone.STRONG, public=True)
    if not statuses:
        return
    yield Gap()
    if options.show_all:
        for status in statuses:
            remark = f"typed on turn {status.prompt.turn:,} · {state(status, document)}"
            yield Quote(status.prompt.as_typed, [Paragraph(remark)], SIGNS[status.state])
    else:
        columns = [
            number_column("turn"),
            Column("state", public=True),
            Column("message", Align.FIT),
        ]
        yield Table(columns, [_row(status, document) for status in statuses])
    states = {status.state for status in statuses}
    notes = [_QUOTED] * (PromptState.QUOTED in states) + [_GONE] * (PromptState.GONE in states)
    yield from wording.footnotes(document, *notes)
    if states != {PromptState.PRESENT}:
        command = wording.command("compaction", *wording.ref_words(document, options))
        yield Hint("See what the summary says in their place", command)


def tally(statuses: Sequence[PromptStatus]) -> str:
    if not statuses:
        return "The log holds no message that you typed on this branch."
    typed = f"You typed {numbers.plural(len(statuses), 'message')}"
    counts = Counter(status.state for status in statuses)
    if set(counts) == {PromptState.PRESENT}:
        return f"{typed}, and the agent still has {'them all' if statuses[1:] else 'it'}."
    parts = [
        f"{counts[each]:,} {'is' if counts[each] == 1 else 'are'} {words}"
        for each, words in _COUNTED_AS.items()
        if counts[each]
    ]
    return f"{typed}: {wording.and_list(parts)}."


def state(status: PromptStatus, document: Document) -> str:
    if status.state is not PromptState.PRESENT:
        return f"{_COUNTED_AS[status.state]} since turn {status.left_at:,}"
    if status.prompt.turn > document.turn:
        return "not sent yet"
    return f"there, {numbers.tokens(status.tokens_since or 0, document.parts_basis)} tokens back"


def _row(status: PromptStatus, document: Document) -> Row:
    return [
        f"{status.prompt.turn:,}",
        Span(state(status, document), SIGNS[status.state].colour),
        one_line(status.prompt.as_typed, 400),
    ]
