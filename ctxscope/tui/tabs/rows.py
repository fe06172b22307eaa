"""The entries that several tabs have in common."""

from rich.text import Text

from ctxscope.analysis.dilution import Reading
from ctxscope.analysis.standing import Directive
from ctxscope.model.text import one_line
from ctxscope.report import figures, phrases
from ctxscope.tui.theme import Ink
from ctxscope.tui.widgets.entries import Entry

NO_DIRECTIVES = "No standing rule was found. Press p to pin a sentence."


def heading(title: str, aside: str, ink: Ink) -> Entry:
    return Entry(Text.assemble((title, ink.strong), (f"  {aside}", ink.muted)))


def note(words: str, ink: Ink, indent: int = 0) -> Entry:
    return Entry(Text(one_line(words, 600), ink.muted), mark=Text(" " * indent), wraps=True)


def directive_entry(directive: Directive, mark: Text, ink: Ink, state: str = "") -> Entry:
    words = Text(one_line(directive.text, 400), ink.strong if directive.typed else "")
    aside = " · ".join(filter(None, [state, figures.shorten(phrases.source(directive), 24)]))
    return Entry(
        words,
        Text(aside, ink.muted),
        mark,
        key=directive.key,
        wraps=True,
        sentence=directive.text,
        turn=directive.turn,
    )


def state_mark(reading: Reading, ink: Ink) -> Text:
    if reading.presence is None:
        return Text("✗ ", ink.bad if reading.state == "lost" else ink.muted)
    return Text("◆ " if reading.directive.pinned else "✓ ", ink.good)
