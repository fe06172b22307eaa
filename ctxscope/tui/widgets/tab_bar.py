"""The bar names the tabs, and lights the one that tells of a lost rule."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from ctxscope.report.overview import lost_rules
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.widgets.key_hints import ClickableKeys


class TabBar(ClickableKeys):
    def __init__(self, names: Sequence[str], tab_state: TabState, explaining: int) -> None:
        """`explaining` is the number of the tab that tells of dropped rules."""
        super().__init__()
        self.chosen = 1
        self._names = names
        self._tab_state = tab_state
        self._explaining = explaining

    def draw(self, width: int, height: int) -> Iterator[Text]:
        yield Text().join(self._tab(*numbered) for numbered in enumerate(self._names, 1))

    def _tab(self, number: int, name: str) -> Text:
        palette = self.palette
        chosen = number == self.chosen
        history = self._tab_state.since_compaction
        alert = number == self._explaining and history and lost_rules(history)
        style = palette.strong if chosen else palette.warning if alert else palette.muted
        left, right = ("[", "]") if chosen and not palette.coloured else (" ", " ")
        tab = Text.assemble((f"{left}{number} ", palette.accent), (name + right, style))
        tab.stylize_before(palette.cursor if chosen and palette.coloured else "")
        tab.apply_meta({"key": str(number)})
        return tab
