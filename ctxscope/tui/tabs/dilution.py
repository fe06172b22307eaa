"""The Dilution tab shows where each directive sits, and how its share has fallen."""

from collections.abc import Callable, Hashable, Iterator

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from ctxscope.analysis.dilution import Dilution, DirectiveStatus, measure_dilution
from ctxscope.analysis.trace.follow import Trace, trace
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.charts.data import DocumentChart
from ctxscope.report.commands import dilution as report
from ctxscope.report.commands import trace as trace_report
from ctxscope.report.palette import Span, Tone
from ctxscope.report.shorten import shorten
from ctxscope.tui import keys
from ctxscope.tui.charts import document_chart, turn_chart
from ctxscope.tui.pager import fold
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.tabs import shared_rows
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.widgets.canvas import spread
from ctxscope.tui.widgets.entry_list import Entry
from ctxscope.tui.widgets.panel import Panel, set_title
from ctxscope.tui.worker import Urgency

_NARROWEST_WITH_SOURCE = 100
_MEASURED = 28
_CHOSEN_RULE = Span("▲", Tone.STRONG)
_OTHER_RULE = Span("△", Tone.MUTED)


class DilutionTab(AnalysisTab[Dilution]):
    NAME = "Dilution"
    HINTS = (keys.READ, keys.TRACE_IT, keys.KEEP, keys.PIN)

    def __init__(self, tab_state: TabState) -> None:
        super().__init__(tab_state)
        self._heat = Panel(id="heat")
        self._columns = Panel(id="columns")
        self._shares = Panel(id="shares")
        self._table = Vertical(self._columns, self.entries, id="table")
        self._statuses: dict[Hashable, DirectiveStatus] = {}
        self._trace: Trace | None = None

    def compose(self) -> ComposeResult:
        yield from (self._heat, self._table, self._shares)

    def work(self, view: TurnSnapshot) -> Callable[[Session], Dilution]:
        pins, history = self.tab_state.pins, self.tab_state.history
        return lambda session: measure_dilution(
            session, view.document, history(session, view, pins)
        )

    def present(self, result: Dilution) -> Iterator[Entry]:
        self._statuses = {status.directive.key: status for status in result.statuses}
        set_title(self._heat, f"Where the rules sit on turn {result.document.turn:,}")
        set_title(self._table, "Rules", report.overview(result))
        self._columns.show(lambda width, _: [self._column_names(width)])
        self.entries.empty = shared_rows.NO_DIRECTIVES
        yield from (self._entry(status, result) for status in result.statuses)

    def _column_names(self, width: int) -> Text:
        right = Text(f"{'place':<16}{'tokens back':>12}")
        return Text.assemble(spread(Text(), right, width - 2), style=self.palette.muted)

    def _entry(self, status: DirectiveStatus, result: Dilution) -> Entry:
        palette, presence = self.palette, status.presence
        entry = shared_rows.directive_entry(
            status.directive, shared_rows.state_mark(status, palette), palette
        )
        right = Text()
        if self.size.width >= _NARROWEST_WITH_SOURCE:
            right.append(f"{shorten(entry.figures.plain, 23):<23} ", palette.muted)
        if presence is None:
            right.append(f" {shorten(wording.rule_state(status), _MEASURED - 1):>27}", palette.bad)
        else:
            since = numbers.tokens(presence.last.since, result.document.parts_basis)
            place = wording.place(presence.last.depth)
            right.append(f"{place:<16}", palette.warning if presence.middle else "")
            right.append(f"{since:>12}")
        return entry._replace(figures=right, wraps=False)

    def follow_cursor(self) -> None:
        result = self.result
        entry = self.entries.current
        palette = self.palette
        if result is None:
            return
        status = self._statuses.get(entry.key) if entry else None
        signs = [(other, _OTHER_RULE) for other in result.statuses]
        signs += [(status, _CHOSEN_RULE)] if status else []
        chart = DocumentChart(result.document.size, report.tracks(result.document, signs))
        self._heat.show(lambda width, _: document_chart.lines(chart, palette, width))
        self.navigator.worker.abandon("detail")
        self._shares.display = status is not None
        if status is None:
            return
        text, document = status.directive.text, result.document
        set_title(self._shares, one_line(text, max(self.size.width - 8, 2)))
        if self._trace and self._trace.text == text and self._trace.document is document:
            self._show_shares(self._trace)
            return
        self._shares.show(None)
        self._shares.border_subtitle = ""
        if self.display and (view := self.navigator.own_view) and view.document is document:
            self.navigator.ask(
                "detail",
                "Following the rule",
                lambda session: trace(session, document, text, session.branch(document.turn)),
                self._show_shares,
                urgency=Urgency.SOON,
            )

    def _show_shares(self, found: Trace) -> None:
        self._trace = found
        palette = self.palette
        turn = found.document.turn
        chart = trace_report.chart(found)
        self._shares.show(lambda *size: turn_chart.lines(chart, turn, palette, *size))
        self._shares.border_subtitle = trace_report.share_range(found)

    def open_entry(self, entry: Entry) -> None:
        status = self._statuses[entry.key]
        if status.presence and self.result:
            part = status.presence.last.part
            self.read(self.result.document, part, _findable(entry.sentence, part.text))
        elif status.loss:
            self.navigator.go(status.loss.turn)


def _findable(sentence: str, text: str) -> str:
    """Return the longest start of a sentence that the reader's literal search will find."""
    words = sentence.split()
    folded = fold(text)
    starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    return next((start for start in starts if fold(start) in folded), "")
