"""A panel is a few lines that a function draws."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.content import Content
from textual.widget import Widget

from ctxscope.tui.widgets.canvas import Canvas

Drawing = Callable[[int, int], Iterable[Text]]
"""A drawing is given a width and a height."""


def set_title(frame: Widget, title: str, aside: str = "") -> None:
    frame.border_title = Content.assemble(title, (f"  {aside}" if aside else "", "$muted not bold"))


class Panel(Canvas):
    _drawing: Drawing | None = None

    def show(self, drawing: Drawing | None) -> None:
        self._drawing = drawing
        self.redraw()

    def draw(self, width: int, height: int) -> Iterable[Text]:
        for line in self._drawing(width, height) if self._drawing else ():
            line.truncate(width, overflow="ellipsis")
            yield line
