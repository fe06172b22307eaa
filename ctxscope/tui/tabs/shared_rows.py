"""Several tabs use these entries."""

from rich.text import Text

from ctxscope.analysis.dilution import DirectiveState, DirectiveStatus
from ctxscope.analysis.history import Directive
from ctxscope.model.text import one_line
from ctxscope.report import wording
from ctxscope.report.shorten import shorten
from ctxscope.tui.theme import Palette
from ctxscope.tui.widgets.entry_list import Entry

NO_DIRECTIVES = f"{wording.NO_RULES} Press p to pin one of your own."


def heading(title: str, aside: str, palette: Palette) -> Entry:
    return Entry(Text.assemble((title, palette.strong), (f"  {aside}", palette.muted)))


def note(words: str, palette: Palette, indent: int = 0) -> Entry:
    return Entry(Text(one_line(words, 600), palette.muted), mark=Text(" " * indent), wraps=True)


def directive_entry(directive: Directive, mark: Text, palette: Palette, state: str = "") -> Entry:
    words = Text(one_line(directive.text, 400), palette.strong if directive.typed else "")
    source = wording.rule_source(directive).replace(", typed on", ",")
    aside = " · ".join(filter(None, [state, shorten(source, 25)]))
    return Entry(
        words,
        Text(aside, palette.muted),
        mark,
        key=directive.key,
        wraps=True,
        sentence=directive.text,
        words=directive.text,
        turn=directive.turn,
    )


def state_mark(status: DirectiveStatus, palette: Palette) -> Text:
    if status.presence is None:
        return Text("✗ ", palette.bad if status.state is DirectiveState.LOST else palette.muted)
    return Text("◆ " if status.directive.pinned else "✓ ", palette.good)
