"""The Compaction tab shows what past compactions dropped, and what the next one would."""

from collections.abc import Callable, Iterator

from rich.text import Text
from textual.app import ComposeResult

from ctxscope.analysis.compaction import Forecast, forecast
from ctxscope.model.session import Session
from ctxscope.report import numbers, wording
from ctxscope.report.commands import compaction as report
from ctxscope.tui import keys
from ctxscope.tui.charts import document_chart
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.tabs import compaction_rows as rows
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.widgets.entry_list import GAP, Entry
from ctxscope.tui.widgets.panel import Panel, set_title


class CompactionTab(AnalysisTab[Forecast]):
    NAME = "Compaction"
    HINTS = (keys.TRACE_IT, keys.GO_THERE, keys.KEEP, keys.FOLD, keys.PIN)

    def __init__(self, tab_state: TabState) -> None:
        super().__init__(tab_state)
        self._fates = Panel(id="fates")

    def compose(self) -> ComposeResult:
        yield from (self.entries, self._fates)

    def work(self, view: TurnSnapshot) -> Callable[[Session], Forecast]:
        pins, history = self.tab_state.pins, self.tab_state.history
        return lambda session: forecast(session, view.document, history(session, view, pins))

    def present(self, result: Forecast) -> Iterator[Entry]:
        palette = self.palette
        room = Text(wording.room_left(result.document))
        pace = wording.turns_left(result)
        chart = report.chart(result)
        self._fates.show(
            lambda width, _: [*document_chart.lines(chart, palette, width), room.copy()]
        )
        set_title(
            self._fates,
            f"If it compacted after turn {result.document.turn:,}",
            f"due in {pace}" if pace else "",
        )
        self._fates.border_subtitle = document_chart.legend(chart, palette)
        so_far = f"{numbers.plural(len(result.past), 'compaction')} so far"
        if result.past:
            set_title(self.entries, "What was dropped, and what is at risk", so_far)
            self.entries.border_subtitle = "✗ no word-for-word copy was left"
        else:
            set_title(self.entries, "What is at risk", "no compaction so far")
            self.entries.border_subtitle = ""
        yield from rows.gone(result, palette)
        yield from rows.past(result, palette)
        yield from rows.risks(result, palette)
        yield GAP
        yield from rows.fates(result, palette)

    def open_entry(self, entry: Entry) -> None:
        if self.result is None:
            return
        document = self.result.document
        if entry.turn:
            self.navigator.go(entry.turn)
        elif entry.part and entry.part in document.parts:
            self.read(document, entry.part)
        elif entry.part:
            self.notify("That part comes after this turn's request")
