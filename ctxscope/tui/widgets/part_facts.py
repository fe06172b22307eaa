"""This widget says what the chosen row is, how large it is, and where it sits."""

from collections.abc import Iterator

from rich.text import Text

from ctxscope.model.document import Document
from ctxscope.report import numbers
from ctxscope.report.shorten import shorten
from ctxscope.report.wording import AUTHORS
from ctxscope.tui.grouping import Group
from ctxscope.tui.part_rows import PartRow
from ctxscope.tui.widgets.canvas import Canvas, fitting, spread


class PartFacts(Canvas):
    """This draws two lines and a rule above the text. Given one line, it replaces the pane."""

    _shown: tuple[PartRow, Document, Group] | None = None

    def show(self, row: PartRow, document: Document, group: Group) -> None:
        self._shown = row, document, group
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        if self._shown is None:
            return
        palette = self.palette
        row, document, group = self._shown
        dot = Text(" · ", palette.muted)
        place = [Text(words, palette.muted) for words in _place(row, document)]
        if height == 1:
            facts = fitting(place, dot, width * 3 // 4)
            name = shorten(row.label, width - len(facts) - 4)
            yield spread(Text.assemble(palette.swatch(group), " ", name), facts, width)
            return
        size = Text.assemble(
            (numbers.tokens(row.tokens, row.basis), palette.strong),
            (f" {row.basis}", palette.muted),
        )
        share = Text.assemble(
            (numbers.share(row.tokens, document.size), palette.strong),
            (" of the context", palette.muted),
        )
        yield fitting([size, share], dot, width)
        yield fitting(place, dot, width)
        yield Text("─" * width, palette.faint)


def _place(row: PartRow, document: Document) -> Iterator[str]:
    parts = row.contents
    if row.section:
        yield f"lines {row.section.first_line:,}–{row.section.last_line:,}"
    if len(parts) > 1:
        yield numbers.plural(len(parts), "part")
        yield f"the first since turn {min(part.entered for part in parts):,}"
        return
    part = parts[0]
    yield f"since turn {part.entered:,}"
    yield f"starts at {part.start / max(document.size, 1):.0%}"
    yield f"from {AUTHORS[part.origin]}"
    if not row.section:
        after = document.size - part.start - part.tokens
        yield f"{numbers.tokens(after, document.parts_basis)} tokens after it"
