"""Several reports and screens say these things, so each is worded here once."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ctxscope.analysis.dilution_index import MIDDLE
from ctxscope.model.basis import Basis
from ctxscope.model.compaction import Fate
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import Fidelity, Kind, Missing, Origin, WindowSource
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.blocks import Block, Gap, Hint, Paragraph, RenderOptions
from ctxscope.report.palette import KIND_STYLES, Span, Tone

if TYPE_CHECKING:
    from ctxscope.analysis.compaction import Forecast
    from ctxscope.analysis.dilution import DirectiveStatus
    from ctxscope.analysis.history import Directive

FATES = {
    Fate.KEPT: "Kept",
    Fate.RELOADED: "Reloaded",
    Fate.MAYBE: "May be attached again",
    Fate.CLEARED: "Cleared",
    Fate.SUMMARISED: "Replaced by the summary",
}
AUTHORS = {
    Origin.AGENT: "the agent",
    Origin.USER: "you",
    Origin.REPO: "the repository",
    Origin.MODEL: "the model",
    Origin.TOOL: "a tool",
}
WINDOW_SOURCES = {
    WindowSource.FLAG: "set by --window",
    WindowSource.LOG: "from the log",
    WindowSource.AGENT: "the agent's own setting",
    WindowSource.CATALOG: "the model's published limit",
    WindowSource.GUESS: "a guess",
}
LOST_MARK = Span("✗", Tone.BAD)
NO_RULES = "ctxscope found no sentence that reads as a rule."
HOW_TO_DECLARE = "To have a sentence followed as a rule, start its line with “rule:”, or use --pin."
WORD_FOR_WORD = "Lost means that no word-for-word copy is left. A paraphrase may still be there."
DEPTH = "Depth is the position in the context: 0.00 is its start, and 1.00 is its end."

_MISSING = {
    Missing.SYSTEM_PROMPT: "the system prompt",
    Missing.TOOLS: "tool definitions",
    Missing.INSTRUCTION_FILES: "any instruction files",
    Missing.RECORDS: "some of the conversation",
    Missing.NEXT_REQUEST: "the request that will follow the compaction",
    Missing.PROVIDER_TEXT: "text that the provider stores",
}
_LONGEST_TRACED = 50


def heading(document: Document) -> str:
    turn = "repo view" if document.is_repo_view else f"turn {document.turn:,} of {document.turns:,}"
    if document.is_pending:
        turn = f"after the compaction that followed turn {document.turn - 1:,}"
    return f"{document.agent} · {one_line(document.model)} · {turn}"


def title(document: Document) -> Iterator[Block]:
    yield Paragraph(heading(document), Tone.STRONG, public=True)
    yield Paragraph(occupancy(document), public=True)


def occupancy(document: Document) -> str:
    subject = "A new session would start with" if document.is_repo_view else "The context holds"
    return (
        f"{subject} {numbers.tokens(document.total, document.total_basis)} tokens, which is "
        f"{document.total / document.window:.0%} of the {document.window:,}-token window."
    )


def room_left(document: Document) -> str:
    """Say how much fits before the agent compacts, or before the window is full."""
    if document.compacted_since:
        return "The agent has compacted the conversation since, and has sent no new request yet."
    left = max((document.threshold or document.window) - document.total, 0)
    room = numbers.tokens(left, document.total_basis)
    if document.threshold is None:
        return f"{room} more tokens fit in the window. No compaction threshold applies."
    if not left:
        return f"It is past the {document.threshold:,} tokens at which the agent compacts it."
    return f"{room} more tokens fit before the agent compacts it, at {document.threshold:,}."


def authorship(document: Document) -> str:
    written, returned = (
        numbers.share(document.origins.get(origin, 0), document.size)
        for origin in (Origin.USER, Origin.TOOL)
    )
    return f"You wrote {written} of the context, and {returned} came from tools."


def how_counted(document: Document) -> str:
    verb = "estimated" if document.basis is Basis.ESTIMATED else "counted"
    mark = " (~ marks an estimate)" if document.parts_basis is Basis.ESTIMATED else ""
    if document.reported is None:
        return f"ctxscope {verb} these tokens{mark}."
    return f"The provider reported the total, and ctxscope {verb} the parts{mark}."


def completeness(document: Document) -> str:
    match document.fidelity:
        case Fidelity.VERIFIED:
            return "This is the exact request that was sent."
        case Fidelity.REBUILT:
            return "This request is rebuilt from the log."
        case Fidelity.PREDICTED:
            version = (
                f", as version {document.client_version} reads them"
                if document.client_version
                else ""
            )
            return f"This request is predicted from the files{version}."
    return f"The log lacks {and_list([_MISSING[what] for what in document.missing])}."


def method(document: Document) -> str:
    """Say in one line where the figures come from, and what is missing if anything is."""
    sentences = [how_counted(document)]
    if document.fidelity is not Fidelity.REBUILT:
        sentences.append(completeness(document))
    if document.window_source is WindowSource.GUESS:
        sentences.append("The window is a guess; set it with --window.")
    return " ".join(sentences)


def footnotes(document: Document, *notes: str) -> Iterator[Block]:
    yield Gap()
    yield from (Paragraph(note, Tone.MUTED, public=True) for note in (*notes, method(document)))


def kind_name(kind: Kind) -> Span:
    return Span(KIND_STYLES[kind].name, kind)


def part_name(part: Part) -> Span:
    """A label can quote a prompt, a reply or a command line, so the span has a public form."""
    if part.kind in (Kind.TOOLS, Kind.SKILLS, Kind.UNSEEN):
        return Span(part.label)
    kind = KIND_STYLES[part.kind].name
    public_name = part.path or (f"{kind}: {part.call.tool}" if part.call else kind)
    return Span(part.label, public_text=public_name)


def rule_source(directive: "Directive") -> str:
    """Say where a rule came from, such as `typed on turn 4` or `CLAUDE.md:14`."""
    if directive.path:
        return one_line(directive.path) + (f":{directive.line}" if directive.line else "")
    if directive.turn is None:
        return "pinned"
    if directive.from_hook:
        return f"given by a hook on turn {directive.turn:,}"
    if directive.certainty == "likely":
        return f"may be a rule, typed on turn {directive.turn:,}"
    return f"{'typed' if directive.typed else 'entered'} on turn {directive.turn:,}"


def rule_state(status: "DirectiveStatus") -> str:
    if status.loss:
        return f"lost at turn {status.loss.turn:,}: {status.loss.cause}"
    if status.presence:
        return "still in the context"
    return "lost" if status.directive.kind else "not found in the log"


def place(depth: float) -> str:
    """Name a position in the context."""
    start, end = MIDDLE
    return "near the start" if depth < start else "near the end" if depth > end else "in the middle"


def turns_left(forecast: "Forecast") -> str | None:
    if forecast.turns_left is None or (forecast.headroom or 0) <= 0:
        return None
    return f"about {numbers.plural(forecast.turns_left, 'turn')} at the recent pace"


def and_list(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def ref_words(document: Document, options: RenderOptions, turn: int | None = None) -> list[str]:
    """Return the argument, if one is needed, that opens a turn of this document's session."""
    turn = turn or document.turn
    if turn == document.turns:
        return [options.ref] if options.ref else []
    return [turn_ref(options, turn)]


def turn_ref(options: RenderOptions, turn: int) -> str:
    return f"{options.ref}@{turn}" if options.ref else str(turn)


def trace_hint(purpose: str, sentence: str, document: Document, options: RenderOptions) -> Hint:
    """The command quotes enough of the sentence to find it, without Markdown's marks."""
    words = sentence.replace("`", "").replace("*", "").split()
    while len(words) > 1 and len(" ".join(words)) > _LONGEST_TRACED:
        words.pop()
    text = " ".join(words).rstrip(".!")
    arguments = ["--", text] if text.startswith("-") else [text]
    return Hint(purpose, command("trace", *arguments, *ref_words(document, options)))


def command(*words: str) -> str:
    """Write a command line that can be pasted into a shell."""
    quote = _quote_for_posix if os.name == "posix" else _quote_for_windows
    return one_line(" ".join(["ctxscope", *map(quote, words)]), 1000)


def _quote_for_posix(word: str) -> str:
    """An apostrophe reads better between double quotes, where those are safe."""
    is_prose = "'" in word and not set(word) & set('"$`\\!')
    return f'"{word}"' if is_prose else shlex.quote(word)


def _quote_for_windows(word: str) -> str:
    """Quote for both cmd and PowerShell. Where no form suits both, PowerShell's is used."""
    if re.fullmatch(r"[\w./\\:-][\w./\\:@#=-]*", word):
        return word
    # PowerShell takes curly quotation marks for straight ones, and runs `$(...)` between them.
    if set(word) & set("$`“”„"):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
