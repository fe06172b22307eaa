"""Where each directive sits in the document, and how its share has thinned."""

from collections.abc import Callable, Hashable, Iterator

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from ctxscope.analysis.dilution import Dilution, Reading, measure
from ctxscope.analysis.trace import Trace, trace
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import figures, phrases
from ctxscope.tui import keys
from ctxscope.tui.charts import heat_chart, trail_chart
from ctxscope.tui.inquiry import Inquiry
from ctxscope.tui.pager import fold
from ctxscope.tui.tabs import rows
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.view import TurnView
from ctxscope.tui.widgets.canvas import spread
from ctxscope.tui.widgets.entries import Entry
from ctxscope.tui.widgets.panel import Panel, entitle
from ctxscope.tui.worker import Urgency

_NARROWEST_WITH_SOURCE = 100
_MEASURED = 28


class DilutionTab(AnalysisTab[Dilution]):
    NAME = "Dilution"
    HINTS = (keys.READ, keys.TRACE_IT, keys.PIN)

    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__(inquiry)
        self._heat, self._columns = Panel(id="heat"), Panel(id="columns")
        self._thinning = Panel(id="thinning")
        self._table = Vertical(self._columns, self.entries, id="table")
        self._readings: dict[Hashable, Reading] = {}
        self._trace: Trace | None = None

    def compose(self) -> ComposeResult:
        yield from (self._heat, self._table, self._thinning)

    def work(self, view: TurnView) -> Callable[[Session], Dilution]:
        pins, standing = self.inquiry.pins, self.inquiry.standing
        return lambda session: measure(session, view.document, standing(session, view, pins))

    def present(self, result: Dilution) -> Iterator[Entry]:
        self._readings = {each.directive.key: each for each in result.readings}
        entitle(self._heat, f"Turn {result.document.turn:,}", heat_chart.span(result))
        self._heat.border_subtitle = "a prior from published curves, not a reading of attention"
        held = [each.presence for each in result.readings if each.presence]
        middle, absent = sum(each.middle for each in held), len(result.readings) - len(held)
        tally = f"{len(held):,} present, {middle:,} of them in the middle · {absent:,} absent"
        entitle(self._table, "Directives", tally)
        self._columns.show(lambda width, _: [self._column_names(width)])
        self.entries.empty = rows.NO_DIRECTIVES
        yield from (self._entry(reading, result) for reading in result.readings)

    def _column_names(self, width: int) -> Text:
        names = f"{'share':>7}{'depth':>6}{'since':>9}{'turns':>6}"
        right = Text.assemble(
            ("measured:", self.ink.accent), names, " │ ", ("prior", self.ink.accent)
        )
        return Text.assemble(spread(Text(), right, width - 2), style=self.ink.muted)

    def _entry(self, reading: Reading, result: Dilution) -> Entry:
        ink, presence = self.ink, reading.presence
        entry = rows.directive_entry(reading.directive, rows.state_mark(reading, ink), ink)
        right = Text()
        if self.size.width >= _NARROWEST_WITH_SOURCE:
            right.append(f"{figures.shorten(entry.figures.plain, 16):<16} ", ink.muted)
        if presence is None:
            right.append(f" {figures.shorten(phrases.state(reading), _MEASURED - 1):>27}", ink.bad)
        else:
            since = figures.tokens(presence.last.since, result.document.basis)
            right.append(f"{phrases.share(presence.share):>7}")
            right.append(f"{presence.last.depth:>6.2f}", ink.warning if presence.middle else "")
            right.append(f"{since:>9}{presence.turns_since:>6,}")
        right.append(" │ ", ink.muted)
        if presence is None or presence.index is None:
            right.append("    -", ink.muted)
        else:
            right.append(phrases.index(presence.index), heat_chart.heat(presence.index, ink))
        return entry._replace(figures=right, wraps=False)

    def follow_cursor(self) -> None:
        result, entry, ink = self.result, self.entries.current, self.ink
        if result is None:
            return
        reading = self._readings.get(entry.key) if entry else None
        self._heat.show(lambda width, _: heat_chart.lines(result, reading, ink, width))
        self.navigator.worker.abandon("detail")
        self._thinning.display = reading is not None
        if reading is None:
            return
        text, document = reading.directive.text, result.document
        entitle(self._thinning, one_line(text, max(self.size.width - 8, 2)))
        if self._trace and self._trace.text == text and self._trace.document is document:
            self._show_thinning(self._trace)
            return
        self._thinning.show(None)
        self._thinning.border_subtitle = ""
        if self.display and (view := self.navigator.own_view) and view.document is document:
            self.navigator.ask(
                "detail",
                "Following the directive",
                lambda session: trace(session, document, text, session.branch(document.turn)),
                self._show_thinning,
                urgency=Urgency.SOON,
            )

    def _show_thinning(self, found: Trace) -> None:
        self._trace, ink, turn = found, self.ink, found.document.turn
        self._thinning.show(lambda *size: trail_chart.lines(found, turn, ink, *size))
        span = trail_chart.span(found)
        self._thinning.border_subtitle = span and f"its share: {span}"

    def open_entry(self, entry: Entry) -> None:
        reading = self._readings[entry.key]
        if reading.presence and self.result:
            part = reading.presence.last.part
            self.read(self.result.document, part, _findable(entry.sentence, part.text))
        elif reading.loss:
            self.navigator.go(reading.loss.turn)


def _findable(sentence: str, text: str) -> str:
    """The longest start of a sentence that the reader's literal search will find."""
    words, folded = sentence.split(), fold(text)
    starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    return next((start for start in starts if fold(start) in folded), "")
