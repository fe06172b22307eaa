"""What past compactions dropped, and what the next one would."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from ctxscope.analysis.forecast import Forecast, forecast
from ctxscope.analysis.matching import PartSearch
from ctxscope.model.session import Session
from ctxscope.report import figures, phrases, wording
from ctxscope.tui import keys
from ctxscope.tui.charts import fate_chart
from ctxscope.tui.inquiry import Inquiry
from ctxscope.tui.tabs import compaction_rows as rows
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.view import TurnView
from ctxscope.tui.widgets.entries import GAP, Entry
from ctxscope.tui.widgets.panel import Panel, entitle


class Foreseen(NamedTuple):
    forecast: Forecast
    back: frozenset[str]
    """The keys of the lost directives that the document holds again."""


class CompactionTab(AnalysisTab[Foreseen]):
    NAME = "Compaction"
    HINTS = (keys.TRACE_IT, keys.GO_THERE, keys.FOLD, keys.PIN)

    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__(inquiry)
        self._fates = Panel(id="fates")

    def compose(self) -> ComposeResult:
        yield from (self.entries, self._fates)

    def work(self, view: TurnView) -> Callable[[Session], Foreseen]:
        pins = self.inquiry.pins

        def run(session: Session) -> Foreseen:
            standing = self.inquiry.standing(session, view, pins)
            search = PartSearch(view.document.parts if standing.losses else ())
            back = frozenset(filter(search.holds, standing.losses))
            return Foreseen(forecast(session, view.document, standing), back)

        return run

    def present(self, result: Foreseen) -> Iterator[Entry]:
        ink, ahead = self.ink, result.forecast
        room, pace = Text(wording.room(ahead.document)), phrases.turns_left(ahead)
        self._fates.show(lambda width, _: [*fate_chart.lines(ahead, ink, width), room.copy()])
        entitle(
            self._fates,
            f"If it compacted after turn {ahead.document.turn:,}",
            f"due in {pace}" if pace else "",
        )
        self._fates.border_subtitle = fate_chart.legend(ahead, ink)
        so_far = f"{figures.plural(len(ahead.past), 'compaction')} so far"
        if ahead.past:
            entitle(self.entries, "What was dropped, and what is at risk", so_far)
            self.entries.border_subtitle = "✗ no word-for-word copy was left"
        else:
            entitle(self.entries, "What is at risk", "no compaction so far")
            self.entries.border_subtitle = ""
        yield from rows.past(ahead, result.back, ink)
        yield from rows.risks(ahead, ink)
        yield GAP
        yield from rows.fates(ahead, ink)

    def open_entry(self, entry: Entry) -> None:
        if self.result is None:
            return
        document = self.result.forecast.document
        if entry.turn:
            self.navigator.go(entry.turn)
        elif entry.part and entry.part in document.parts:
            self.read(document, entry.part)
        elif entry.part:
            self.notify("That part comes after this turn's request")
