"""The Trace tab follows one sentence or file through the whole session."""

from collections.abc import Callable, Hashable, Iterator

from rich.text import Text
from textual.app import ComposeResult

from ctxscope.analysis.dilution import Dilution, measure_dilution
from ctxscope.analysis.trace.follow import Trace, trace
from ctxscope.model.enums import Origin
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.commands import trace as report
from ctxscope.report.numbers import small_share
from ctxscope.tui import keys
from ctxscope.tui.charts import turn_chart
from ctxscope.tui.charts.strips import cell_of
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.tabs import shared_rows
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.widgets.entry_list import GAP, Entry
from ctxscope.tui.widgets.panel import Panel, set_title


class TraceTab(AnalysisTab[Trace | Dilution]):
    """With no text to trace, it lists the directives and their states."""

    NAME = "Trace"
    HINTS = (keys.GO_THERE, keys.TRACE_TEXT, keys.TRACE_IT, keys.ALL_DIRECTIVES)
    BINDINGS = [*keys.TRACE]  # noqa: RUF012

    def __init__(self, tab_state: TabState) -> None:
        super().__init__(tab_state)
        self._trail = Panel(id="trail")
        self._trail.display = False

    def compose(self) -> ComposeResult:
        yield from (self._trail, self.entries)

    def question(self, view: TurnSnapshot) -> Hashable:
        text = self.tab_state.traced
        return (view.session, text) if text else super().question(view)

    def work(self, view: TurnSnapshot) -> Callable[[Session], Trace | Dilution]:
        text = self.tab_state.traced
        pins = self.tab_state.pins
        history = self.tab_state.history
        if text:
            return lambda session: trace(session, session.document(), text)
        return lambda session: measure_dilution(
            session, view.document, history(session, view, pins)
        )

    def show(self, view: TurnSnapshot) -> None:
        stepped = view is not self.view
        super().show(view)
        if stepped:
            self.draw_result()

    def present(self, result: Trace | Dilution) -> Iterator[Entry]:
        self._trail.display = isinstance(result, Trace)
        return self._traced(result) if isinstance(result, Trace) else self._directives(result)

    def _directives(self, result: Dilution) -> Iterator[Entry]:
        palette = self.palette
        set_title(self.entries, f"Rules on turn {result.document.turn:,}")
        self.entries.border_subtitle = "enter traces one · / traces any sentence or path"
        self.entries.empty = shared_rows.NO_DIRECTIVES
        for status in result.statuses:
            entry = shared_rows.directive_entry(
                status.directive, shared_rows.state_mark(status, palette), palette
            )
            yield entry._replace(turn=None)
            if status.presence is None:
                words = Text(wording.rule_state(status), palette.bad)
                yield Entry(words, mark=Text("  "), sentence=entry.sentence)

    def _traced(self, found: Trace) -> Iterator[Entry]:
        palette = self.palette
        turn = self.view.document.turn if self.view else found.document.turn
        style = palette.strong + (palette.good if found.is_present else palette.bad)
        answer = Text(one_line(report.answer(found), 600), style)
        chart = report.chart(found)

        def draw(width: int, height: int) -> list[Text]:
            lines = answer.wrap(self.app.console, width)
            return [*lines, *turn_chart.lines(chart, turn, palette, width, height - len(lines))]

        self._trail.show(draw)
        set_title(self._trail, one_line(found.path or found.text, max(self.size.width - 8, 2)))
        self._trail.border_subtitle = report.share_range(found)
        set_title(self.entries, "Events" if found.events else "Nearest sentences")
        self.entries.border_subtitle = self._on_turn(found, turn)
        self.entries.empty = "No similar sentence was found."
        yield from self._events(found, turn)
        for sentence in found.nearest:
            yield Entry(Text(one_line(sentence, 400)), key=sentence, wraps=True, sentence=sentence)
        typed_later = [mention for mention in found.later if mention.origin is Origin.USER]
        if typed_later:
            yield GAP
            yield shared_rows.heading("You later typed these, which share its words", "", palette)
        for mention in typed_later:
            mark = Text(f"  turn {mention.turn:<5,}", palette.muted)
            words = Text(one_line(mention.text, 400))
            yield Entry(
                words, mark=mark, key=mention, wraps=True, sentence=mention.text, turn=mention.turn
            )

    def _events(self, found: Trace, turn: int) -> Iterator[Entry]:
        palette = self.palette
        for event in found.events:
            sign, style = cell_of(report.SIGNS[event.event], palette)
            mark = Text.assemble((sign, style), f" turn {event.turn:<5,}")
            words = Text.assemble((f"{event.event:<10}", style), one_line(event.cause))
            yield Entry(words, mark=mark, key=event, turn=event.turn)
        if lines := report.lines_held(found, turn):
            yield from (GAP, Entry(Text(lines), wraps=True))

    def _on_turn(self, found: Trace, turn: int) -> str:
        here = next((point for point in found.points if point.turn == turn), None)
        if here is None or here.tokens_since is None:
            return f"turn {turn:,}: no word-for-word copy"
        since = numbers.tokens(here.tokens_since, found.document.parts_basis)
        share = small_share(here.share or 0)
        return f"turn {turn:,}: share {share} · depth {here.depth:.2f} · {since} tokens after it"

    def open_entry(self, entry: Entry) -> None:
        if entry.turn:
            self.navigator.go(entry.turn)
        elif entry.sentence:
            self._trace(entry.sentence)

    def action_all_directives(self) -> None:
        self._trace("")

    def _trace(self, text: str) -> None:
        self.tab_state.traced = text
        self.ask_again()
