"""This widget wraps, scrolls and searches the text of some parts."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from rich.text import Text
from textual.message import Message

from ctxscope.model.basis import Basis
from ctxscope.model.document import Part
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind
from ctxscope.model.segment import layout_of
from ctxscope.report import numbers
from ctxscope.report.palette import KIND_STYLES
from ctxscope.report.shorten import shorten
from ctxscope.tui import keys
from ctxscope.tui.pager import HEADER, Pager, ScreenLine, TextPosition, fold
from ctxscope.tui.widgets.canvas import Canvas, spread

_START = TextPosition(0, HEADER)
_GUTTER = 2
_WHEEL_LINES = 3
_HEADING = re.compile(r"#{1,6} .*")
_TAG = re.compile(r"</?[a-z][\w-]*>")
_CODE = re.compile(r"`[^`]+`")
_JSON_KEY = re.compile(r'"[\w$-]+":')


class TextView(Canvas, can_focus=True):
    BINDINGS = [*keys.MOVING]  # noqa: RUF012

    class Scrolled(Message):
        """Other lines are in view."""

    def __init__(self) -> None:
        super().__init__()
        self.pager = Pager((), headed=False)
        self.top = _START
        self.sought = ""
        self.match: TextPosition | None = None

    @property
    def lines(self) -> list[ScreenLine]:
        """Return those in view."""
        return list(islice(self.pager.lines_from(self.top, self._width), self.size.height or 1))

    @property
    def _width(self) -> int:
        return self.size.width - (_GUTTER if self.pager.headed else 0)

    def show(self, parts: Sequence[Part], *, headed: bool, keep_place: bool = False) -> None:
        top = _START
        if keep_place and self.top != _START:
            was = self.pager.parts[self.top.part].id
            same = (
                TextPosition(n, self.top.offset) for n, part in enumerate(parts) if part.id == was
            )
            top = next(same, _START)
        self.pager = Pager(parts, headed=headed)
        self.jump(top)

    def jump(self, place: TextPosition) -> None:
        self.top = place
        self.redraw()
        self.post_message(self.Scrolled())

    def seek(self, start: TextPosition, *, backwards: bool = False) -> None:
        """Go to the nearest match of `sought`, scrolling only if it is out of view."""
        found = self.pager.find(self.sought, start, backwards=backwards) if self.sought else None
        self.match = found
        top = self.top
        lines = self.lines
        if found and not (self.size.height and lines[0].place <= found < lines[-1].place):
            line = next(self.pager.lines_from(found, self._width))
            top = self._above(line.place, self.size.height // 3)
        self.jump(top)

    def action_move(self, lines: int) -> None:
        if not (shown := self.lines):
            return
        first = shown[0].place
        if lines < 0:
            self.jump(self._above(first, -lines))
            return
        ahead = list(islice(self.pager.lines_from(first, self._width), lines + self.size.height))
        self.jump(ahead[min(max(len(ahead) - self.size.height, 0), len(ahead) - 1)].place)

    def action_page(self, pages: float) -> None:
        self.action_move(round(pages * max(self.size.height - 1, 1)))

    def action_top(self) -> None:
        self.jump(_START)

    def action_bottom(self) -> None:
        if self.pager.parts:
            self.jump(self._above(self.pager.end, self.size.height or 1))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-_WHEEL_LINES)

    def on_resize(self) -> None:
        self.post_message(self.Scrolled())

    def _above(self, place: TextPosition, count: int) -> TextPosition:
        lines = list(islice(self.pager.lines_before(place, self._width), count))
        return lines[-1].place if lines else place

    def draw(self, width: int, height: int) -> Iterator[Text]:
        for line in self.lines:
            part = self.pager.parts[line.place.part]
            if line.place.offset == HEADER:
                yield self._header(part, width)
            else:
                gutter = ("▎ " if self.pager.headed else "") + " " * line.indent
                yield Text.assemble((gutter, self.palette.kind(part.kind)), self._body(line, part))

    def _header(self, part: Part, width: int) -> Text:
        palette = self.palette
        colour = self.palette.kind(part.kind)
        right = Text(numbers.tokens(part.tokens, part.basis), palette.muted)
        if width >= 70:
            about = f"{KIND_STYLES[part.kind].name} · turn {part.entered:,} · "
            right = Text.assemble((about, palette.muted), right, (" tokens ", palette.muted))
        label = shorten(part.label, width - right.cell_len - 4)
        mark = "█" if palette.coloured else KIND_STYLES[part.kind].letter
        line = spread(
            Text.assemble((mark, colour), " ", (label, palette.strong + colour)), right, width
        )
        line.stylize(palette.band)
        return line

    def _body(self, line: ScreenLine, part: Part) -> Text:
        palette = self.palette
        if not part.text:
            if part.kind is Kind.UNSEEN:
                return Text("Reported, but not in the log.", palette.muted)
            sized = part.basis is Basis.ESTIMATED
            return Text("No text, only an estimated size." if sized else "No text.", palette.muted)
        text = Text(line.text)
        text.highlight_regex(_TAG, palette.muted)
        if part.kind is Kind.TOOLS:
            text.highlight_regex(_JSON_KEY, palette.kind(part.kind))
        elif part.kind is Kind.FILES:
            number_width = layout_of(part.call).displayed_number_width(line.text)
            if number_width and self._begins_line(line):
                text.stylize(palette.muted, 0, number_width)
        elif part.kind is not Kind.TOOL_OUTPUT:
            text.highlight_regex(_CODE, palette.kind(part.kind))
            if self._begins_line(line) and _HEADING.match(line.text):
                own = palette.kind(part.kind) if part.kind in INSTRUCTION_KINDS else None
                text.stylize(palette.strong + own)
        self._mark_matches(text, line.place)
        return text

    def _begins_line(self, line: ScreenLine) -> bool:
        part, offset = line.place
        return offset == 0 or self.pager.text(part)[offset - 1] == "\n"

    def _mark_matches(self, text: Text, place: TextPosition) -> None:
        """Look past both ends of the line, for a match that is wrapped."""
        if not (query := fold(self.sought)):
            return
        whole = self.pager.folded(place.part)
        reach = len(query) - 1
        first = max(place.offset - reach, 0)
        last = place.offset + len(text) + reach
        for found in re.compile(re.escape(query)).finditer(whole, first, last):
            current = TextPosition(place.part, found.start()) == self.match
            style = self.palette.current_match if current else self.palette.match
            text.stylize(style, max(found.start() - place.offset, 0), found.end() - place.offset)


class PatchView(TextView):
    is_patch = False

    def _body(self, line: ScreenLine, part: Part) -> Text:
        if not self.is_patch:
            return super()._body(line, part)
        palette = self.palette
        text = self.pager.text(line.place.part)
        sign = text[text.rfind("\n", 0, line.place.offset) + 1]
        return Text(line.text, {"+": palette.good, "-": palette.bad}.get(sign, palette.muted))
