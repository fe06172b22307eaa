"""Dialogs that are only read subclass this."""

from rich.console import RenderableType
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from ctxscope.tui.theme import Palette
from ctxscope.tui.widgets.canvas import palette_of


class _Scroller(VerticalScroll):
    BINDINGS = [  # noqa: RUF012
        Binding("j", "scroll_down"),
        Binding("k", "scroll_up"),
        Binding("g", "scroll_home"),
        Binding("G", "scroll_end"),
    ]


class InfoDialog(ModalScreen[None]):
    BINDINGS = [Binding("escape,q,enter,question_mark,f1,i,w", "dismiss")]  # noqa: RUF012

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def contents(self, palette: Palette) -> RenderableType:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        frame = _Scroller(Static(self.contents(palette_of(self.app))), classes="dialog")
        frame.border_title = self._title
        frame.border_subtitle = "esc close"
        yield frame

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.dismiss()
