"""The map shows the whole document as one strip, in order, with a colour for each kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.message import Message

from ctxscope.model.document import Document, Part
from ctxscope.report import numbers
from ctxscope.report.charts.cells import covered
from ctxscope.tui.charts.strips import map_cells, map_strip
from ctxscope.tui.grouping import BY_KIND, Group, Grouping, style_of
from ctxscope.tui.widgets.canvas import Canvas, fitting
from ctxscope.tui.widgets.panel import set_title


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
        self._grouping = BY_KIND

    def show(
        self, document: Document, marked: Sequence[tuple[int, int]], grouping: Grouping = BY_KIND
    ) -> None:
        """`marked` lists the ranges to underline, as (start, tokens)."""
        if document is not self._document or grouping is not self._grouping:
            self._document = document
            self._grouping = grouping
            self._cells = []
        self._marked = marked
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        if (document := self._document) is None:
            return
        if not self._cells or self._width != width:
            self._cells = map_cells(document.parts, width, self.palette, self._grouping)
            self._width = width
        strip = map_strip(self._cells, self.palette, self._grouping)
        yield from [strip] * max(height - 1, 1)
        marked = covered(self._marked, document.size, width)
        yield Text("".join(" ▔"[cell in marked] for cell in range(width)), self.palette.strong)

    def label(self) -> None:
        """Put the scale and the legend in the frame."""
        if (document := self._document) is None or not self.size.width:
            return
        palette = self.palette
        by_kind = self._grouping is BY_KIND
        sizes: list[tuple[Group, int]] = [
            *(document.kinds if by_kind else document.origins).items()
        ]
        scale = numbers.rounded(max(round(document.size / self.size.width), 1))
        set_title(self, "Context", f"start to end, about {scale} tokens a cell")
        legend = (
            Text.assemble(palette.swatch(group), f" {style_of(group).name}")
            for group, _ in sorted(sizes, key=lambda pair: -pair[1])
        )
        self.border_subtitle = fitting(legend, Text("  "), self.size.width - 4)

    def on_resize(self) -> None:
        self.label()

    def on_click(self, event: events.Click) -> None:
        if self._cells and (offset := event.get_content_offset(self)) is not None:
            cell = offset.x * len(self._cells) // self.size.width
            self.post_message(self.Picked(self._cells[cell]))
