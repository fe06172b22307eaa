"""The reader shows the whole document on the full screen."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input

from ctxscope.model.document import Document
from ctxscope.model.text import one_line
from ctxscope.report.shorten import shorten
from ctxscope.tui import keys
from ctxscope.tui.clipboard import copy_parts
from ctxscope.tui.pager import HEADER, TextPosition
from ctxscope.tui.widgets.canvas import Canvas, spread
from ctxscope.tui.widgets.document_map import DocumentMap
from ctxscope.tui.widgets.key_hints import KeyHints
from ctxscope.tui.widgets.text_view import TextView


class Reader(Screen[None]):
    AUTO_FOCUS = "TextView"
    BINDINGS = [*keys.READER, *keys.ANYWHERE]  # noqa: RUF012

    @dataclass
    class TraceWanted(Message):
        text: str

    def __init__(self, document: Document, start: TextPosition, sought: str = "") -> None:
        super().__init__()
        self._document = document
        self._text = TextView()
        self._text.show(document.parts, headed=True)
        self._text.top = start
        self._text.sought = sought
        self._search_start = start
        self._heading = _Heading(document, self._text)
        self._map = DocumentMap()
        self._search = Input(placeholder="Search the context", compact=True, select_on_focus=False)
        self._hints = KeyHints(keys.ANYWHERE)

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._text, self._map, self._search, self._hints)

    def on_mount(self) -> None:
        self._hints.show(keys.READER)
        self._show_search(False)
        if self._text.sought:
            self.call_after_refresh(self._text.seek, self._search_start)

    def on_text_view_scrolled(self) -> None:
        lines, pager = self._text.lines, self._text.pager
        last = lines[-1]
        end = _end_of(last.place, last.text)
        first = pager.token_at(lines[0].place)
        self._map.show(self._document, [(first, pager.token_at(end) - first)])
        self._heading.redraw()

    def on_document_map_picked(self, event: DocumentMap.Picked) -> None:
        self._text.jump(TextPosition(self._document.parts.index(event.part), HEADER))

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._search.display and event.value == self._search.value:
            self._seek(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._seek(event.value)
        self._show_search(False)

    def action_search(self) -> None:
        self._search_start = self._text.top
        self._search.value = ""
        self._show_search(True)

    def action_back(self) -> None:
        if self._search.display:
            self._show_search(False)
            self._seek("")
        else:
            self.dismiss()

    def action_match(self, backwards: bool) -> None:
        text = self._text
        start, lines = text.top, text.lines
        if text.match and lines[0].place <= text.match <= _end_of(lines[-1].place, lines[-1].text):
            start = text.match if backwards else _end_of(text.match, text.sought)
        text.seek(start, backwards=backwards)

    def action_part(self, direction: int) -> None:
        part, offset = self._text.top
        if direction > 0 or offset == HEADER:
            part = max(min(part + direction, len(self._document.parts) - 1), 0)
        self._text.jump(TextPosition(part, HEADER))

    def action_page(self, pages: float) -> None:
        self._text.action_page(pages)

    def action_copy(self) -> None:
        part = self._document.parts[self._text.top.part]
        copy_parts(self.app, [part], part.label)

    def action_trace_match(self) -> None:
        part = self._document.parts[self._text.top.part]
        self.dismiss()
        self.app.post_message(self.TraceWanted(self._text.sought or part.path or ""))

    def _seek(self, words: str) -> None:
        self._text.top = self._search_start
        self._text.sought = words
        self._text.seek(self._search_start)

    def _show_search(self, shown: bool) -> None:
        self._search.display = shown
        self._hints.display = not shown
        self.set_focus(self._search if shown else self._text)


def _end_of(place: TextPosition, text: str) -> TextPosition:
    return TextPosition(place.part, place.offset + len(text))


class _Heading(Canvas):
    """The heading names the part at the top of the page, and the state of the search."""

    def __init__(self, document: Document, text: TextView) -> None:
        super().__init__()
        self._document = document
        self._text = text

    def draw(self, width: int, height: int) -> Iterator[Text]:
        palette = self.palette
        document = self._document
        text = self._text
        part = document.parts[text.top.part]
        depth = text.pager.token_at(text.top) / max(document.size, 1)
        place = f"part {text.top.part + 1:,}/{len(document.parts):,} · {depth:.0%} in"
        right = Text.assemble(self._matches(), (place, palette.muted))
        left = Text.assemble(
            (f"Turn {document.turn:,}", palette.accent), "  ", palette.swatch(part.kind)
        )
        name = shorten(part.label, width - right.cell_len - left.cell_len - 3)
        yield spread(left.append(f" {name}", palette.strong), right, width)

    def _matches(self) -> Text:
        text = self._text
        if not text.sought:
            return Text()
        count_label = "no match"
        if text.match:
            count_label = "{:,} of {:,}".format(*text.pager.rank(text.sought, text.match))
        return Text(f"“{one_line(text.sought, 20)}” {count_label}  ", self.palette.warning)
