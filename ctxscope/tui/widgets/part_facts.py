"""What the chosen row is, how large, and where it sits."""

from collections.abc import Iterator

from rich.text import Text

from ctxscope.model.document import Document
from ctxscope.model.vocabulary import Origin
from ctxscope.report import figures
from ctxscope.tui.grouping import Group
from ctxscope.tui.outline import Row
from ctxscope.tui.widgets.canvas import Canvas, fitting, spread

AUTHORS = {
    Origin.AGENT: "the agent",
    Origin.USER: "you",
    Origin.REPO: "the repository",
    Origin.MODEL: "the model",
    Origin.TOOL: "a tool",
}


class PartFacts(Canvas):
    """Two lines and a rule above the text; given one line, it stands in for the whole pane."""

    _shown: tuple[Row, Document, Group] | None = None

    def show(self, row: Row, document: Document, group: Group) -> None:
        self._shown = row, document, group
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        if self._shown is None:
            return
        ink, (row, document, group) = self.ink, self._shown
        dot = Text(" · ", ink.muted)
        place = [Text(words, ink.muted) for words in _place(row, document)]
        if height == 1:
            facts = fitting(place, dot, width * 3 // 4)
            name = figures.shorten(row.label, width - len(facts) - 4)
            yield spread(Text.assemble(ink.swatch(group), " ", name), facts, width)
            return
        size = Text.assemble(
            (figures.tokens(row.tokens, row.basis), ink.strong), (f" {row.basis}", ink.muted)
        )
        share = Text.assemble(
            (figures.share(row.tokens, document.size), ink.strong), (" of the document", ink.muted)
        )
        yield fitting([size, share], dot, width)
        yield fitting(place, dot, width)
        yield Text("─" * width, ink.faint)


def _place(row: Row, document: Document) -> Iterator[str]:
    parts = row.contents
    if row.section:
        yield f"lines {row.section.first_line:,}–{row.section.last_line:,}"
    if len(parts) > 1:
        yield figures.plural(len(parts), "part")
        yield f"the first since turn {min(part.entered for part in parts):,}"
        return
    part = parts[0]
    yield f"since turn {part.entered:,}"
    yield f"{part.start / max(document.size, 1):.0%} in"
    yield f"from {AUTHORS[part.origin]}"
    if not row.section:
        after = document.size - part.start - part.tokens
        yield f"{figures.tokens(after, document.basis)} tokens follow"
