"""The whole document as one strip, in order, one colour a kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.style import Style
from rich.text import Text
from textual import events
from textual.content import Content
from textual.message import Message

from ctxscope.model.document import Document, Part
from ctxscope.report import figures
from ctxscope.report.cells import covered, map_parts
from ctxscope.report.palette import LOOKS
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

    def show(self, document: Document, marked: Sequence[tuple[int, int]]) -> None:
        """`marked` lists the stretches to underline, as (start, tokens)."""
        if document is not self._document:
            self._document, self._cells = document, []
        self._marked = marked
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        if (document := self._document) is None:
            return
        # Colour can split a cell into two halves; a letter cannot.
        cells = width * (2 if self.ink.coloured else 1)
        if len(self._cells) != cells:
            self._cells = map_parts(document.parts, cells)
        strip = self._colours() if self.ink.coloured else self._letters()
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

    def _letters(self) -> Text:
        return Text("".join(LOOKS[part.kind].letter for part in self._cells))

    def _colours(self) -> Text:
        ink, colours, shaded = self.ink, [], False
        for before, part in zip([None, *self._cells], self._cells, strict=False):
            if part is not before:
                # Neighbours of one kind alternate in shade, so that a large part stands out.
                shaded = before is not None and before.kind is part.kind and not shaded
            colours.append(ink.kind(part.kind, 0.16 * shaded).color)
        runs = groupby(zip(colours[::2], colours[1::2], strict=True))
        return Text.assemble(*(("▌" * len([*run]), Style.from_color(*pair)) for pair, run in runs))
