"""The bar names the tabs, and gives notice of any rule that a compaction dropped."""

from collections.abc import Iterator, Sequence

from rich.style import Style
from rich.text import Text

from ctxscope.analysis.history import Certainty
from ctxscope.report import numbers
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.widgets.canvas import spread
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
        tabs = Text().join(self._tab(*numbered) for numbered in enumerate(self._names, 1))
        fits = (words for words in self._notices() if len(tabs) + len(words) + 2 <= width)
        notice = Text.assemble(
            (next(fits, ""), self.palette.warning + Style(bold=True)),
            meta={"key": str(self._explaining)},
        )
        yield spread(tabs, notice, width)

    def _tab(self, number: int, name: str) -> Text:
        palette = self.palette
        chosen = number == self.chosen
        alert = number == self._explaining and self._tab_state.dropped
        style = palette.strong if chosen else palette.warning if alert else palette.muted
        left, right = ("[", "]") if chosen and not palette.coloured else (" ", " ")
        tab = Text.assemble((f"{left}{number} ", palette.accent), (name + right, style))
        tab.stylize_before(palette.cursor if chosen and palette.coloured else "")
        tab.apply_meta({"key": str(number)})
        return tab

    def _notices(self) -> Iterator[str]:
        """Yield the longest wording first."""
        dropped = self._tab_state.dropped
        key = f"press {self._explaining}"
        if dropped and self.chosen != self._explaining:
            is_sure = all(loss.directive.certainty is Certainty.DECLARED for loss in dropped)
            rules = numbers.plural(len(dropped), "rule" if is_sure else "likely rule")
            yield f"{rules} you typed left the context at a compaction: {key}"
            yield f"{rules} you typed left the context: {key}"
            yield f"{rules} dropped: {key}"
            yield f"{rules} dropped"
            yield f"{numbers.plural(len(dropped), 'rule')} lost{'' if is_sure else '?'}"
