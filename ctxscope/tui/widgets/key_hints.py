"""The bottom line shows the main keys, each of which can be clicked."""

from collections.abc import Iterator, Sequence

from rich.text import Text
from textual import events
from textual.binding import Binding

from ctxscope.tui.widgets.canvas import Canvas, fitting, spread

_GAP = Text("  ")


class ClickableKeys(Canvas):
    """A click on words that carry a key presses that key."""

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)


class KeyHints(ClickableKeys):
    """This shows all of `right`, and as many of `left` as fit."""

    def __init__(self, right: Sequence[Binding]) -> None:
        super().__init__()
        self._left: Sequence[Binding] = ()
        self._right = right

    def show(self, left: Sequence[Binding]) -> None:
        if left != self._left:
            self._left = left
            self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        right = _GAP.join(self._hints(self._right))
        yield spread(fitting(self._hints(self._left), _GAP, width - len(right) - 2), right, width)

    def _hints(self, bindings: Sequence[Binding]) -> Iterator[Text]:
        for binding in bindings:
            if binding.show:
                yield Text.assemble(
                    (binding.key_display or "", self.palette.accent),
                    (f" {binding.description}", self.palette.muted),
                    meta={"key": binding.key.split(",")[0]},
                )
