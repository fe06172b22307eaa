"""The whole document as one strip, in order, one colour a kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.content import Content
from textual.message import Message

from ctxscope.model.document import Document, Part
from ctxscope.report import figures
from ctxscope.report.cells import covered
from ctxscope.report.palette import LOOKS
from ctxscope.tui.charts.strips import map_cells, map_strip
from ctxscope.tui.widgets.canvas import Canvas, fitting


class DocumentMap(Canvas):
    @dataclass
    class Picked(Message):
        part: Part

    def __init__(self) -> None:
        super().__init__()
        self._document: Document | None = None
        self._marked: Sequence[tuple[int, int]] = ()
        self._cells: list[Part] = []
        self._width = 0

    def show(self, document: Document, marked: Sequence[tuple[int, int]]) -> None:
        """`marked` lists the stretches to underline, as (start, tokens)."""
        if document is not self._document:
            self._document, self._cells = document, []
        self._marked = marked
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        if (document := self._document) is None:
            return
        if not self._cells or self._width != width:
            self._cells, self._width = map_cells(document.parts, width, self.ink), width
        strip = map_strip(self._cells, self.ink)
        yield from [strip] * max(height - 1, 1)
        marked = covered(self._marked, document.size, width)
        yield Text("".join(" ▔"[cell in marked] for cell in range(width)), self.ink.strong)

    def label(self) -> None:
        """Put the scale and the legend in the frame."""
        if (document := self._document) is None or not self.size.width:
            return
        ink, kinds = self.ink, document.kinds
        scale = figures.rounded(max(round(document.size / self.size.width), 1))
        words = f"  start to end, about {scale} tokens a cell"
        self.border_title = Content.assemble("Document", (words, "$muted not bold"))
        legend = (
            Text.assemble(ink.swatch(kind), f" {LOOKS[kind].name}")
            for kind in sorted(kinds, key=kinds.__getitem__, reverse=True)
        )
        self.border_subtitle = fitting(legend, Text("  "), self.size.width - 4)

    def on_resize(self) -> None:
        self.label()

    def on_click(self, event: events.Click) -> None:
        if self._cells and (offset := event.get_content_offset(self)) is not None:
            cell = offset.x * len(self._cells) // self.size.width
            self.post_message(self.Picked(self._cells[cell]))
