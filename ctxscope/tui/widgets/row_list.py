"""This list has a cursor, and its cost does not depend on its length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.message import Message

from ctxscope.tui import keys
from ctxscope.tui.widgets.canvas import Canvas

T = TypeVar("T")

ARROWS = {True: "▾ ", False: "▸ ", None: ""}


class RowList(Canvas, Generic[T], can_focus=True):
    BINDINGS = [*keys.MOVING]  # noqa: RUF012

    class Moved(Message):
        """The user moved the cursor."""

    @dataclass
    class Clicked(Message):
        again: bool
        """The cursor was on that row already."""

    def __init__(self, draw_row: Callable[[T, int], Text]) -> None:
        super().__init__()
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self.empty = ""
        """This is shown when there are no rows."""
        self._top = 0
        self._clicked: int | None = None
        self._draw_row = draw_row

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[T], cursor: int = 0) -> None:
        self.rows = rows
        self.cursor = max(min(cursor, len(rows) - 1), 0)
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        if not self.rows:
            yield Text(f" {self.empty}", self.palette.muted)
        # Scrolling to keep a margin would pull a clicked row from under the mouse.
        margin = 0 if self.cursor == self._clicked else min(2, (height - 1) // 2)
        if not self._top and self.cursor < height:
            margin = 0  # The first rows are the largest, so they stay in view while they can.
        top = max(min(self._top, self.cursor - margin), self.cursor + margin + 1 - height)
        self._top = max(min(top, len(self.rows) - height), 0)
        for y, row in enumerate(self.rows[self._top : self._top + height]):
            selected = self._top + y == self.cursor
            mark = "▎" if self.palette.coloured else ">"
            line = Text.assemble((mark if selected else " ", self.palette.accent))
            line.append_text(self._draw_row(row, max(width - 3, 1)))
            line.truncate(width - 1, pad=True)
            if selected:
                line.stylize_before(self.palette.band if self._resting else self.palette.cursor)
            yield line.append(self._scrollbar(y, height), self.palette.faint)

    @property
    def _resting(self) -> bool:
        return self.can_focus and not self.has_focus

    def _scrollbar(self, y: int, height: int) -> str:
        hidden = len(self.rows) - height
        if hidden <= 0:
            return " "
        length = max(height * height // len(self.rows), 1)
        start = round(self._top / hidden * (height - length))
        return "▐" if start <= y < start + length else " "

    def action_move(self, rows: int) -> None:
        self.show(self.rows, self.cursor + rows)
        self.post_message(self.Moved())

    def action_page(self, pages: float) -> None:
        self.action_move(round(pages * self.size.height))

    def action_top(self) -> None:
        self.action_move(-len(self.rows))

    def action_bottom(self) -> None:
        self.action_move(len(self.rows))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (row := self._top + offset.y) < len(self.rows):
            again = row == self.cursor
            self._clicked = row
            self.action_move(row - self.cursor)
            self.post_message(self.Clicked(again))
