"""These lines say how full the window is, what it has cost, and what the agent has lost."""

from collections.abc import Iterator, Mapping

from rich.cells import cell_len
from rich.text import Text

from ctxscope.report import overview
from ctxscope.report.overview import Answer
from ctxscope.report.palette import Tone
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.widgets.canvas import spread
from ctxscope.tui.widgets.key_hints import ClickableKeys

_NARROWEST_WITH_NAMES = 98


class Answers(ClickableKeys):
    def __init__(self, tab_state: TabState, tab_numbers: Mapping[str, int]) -> None:
        super().__init__()
        self._tab_state = tab_state
        self._tab_numbers = tab_numbers

    def draw(self, width: int, height: int) -> Iterator[Text]:
        state = self._tab_state
        if view := state.navigator.own_view:
            gone = overview.losses(state.compactions, state.since_compaction, may_quote=True)
            yield self._line(overview.fullness(view.document), "Advice", width)
            yield self._line(overview.spending(view.session.bill, state.bill), "Cost", width)
            yield self._line(gone, "Compaction", width)

    def _line(self, answer: Answer, tab: str, width: int) -> Text:
        palette, number = self.palette, str(self._tab_numbers[tab])
        before, name = ("", f" {tab:<10}") if width >= _NARROWEST_WITH_NAMES else ("→ ", "")
        key = Text.assemble(
            (before, palette.muted), (number, palette.accent), (name, palette.muted)
        )
        fitting = (words for words in answer.wordings if cell_len(words) + len(key) + 2 <= width)
        style = palette.strong if answer.tone is Tone.PLAIN else palette.of(answer.tone)
        line = spread(Text(next(fitting, answer.wordings[-1]), style), key, width)
        line.apply_meta({"key": number})
        return line
