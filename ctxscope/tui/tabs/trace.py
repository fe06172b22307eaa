"""One sentence or file, followed through the whole session."""

from collections.abc import Callable, Hashable, Iterator

from rich.text import Text
from textual.app import ComposeResult

from ctxscope.analysis.dilution import Dilution, measure
from ctxscope.analysis.trace import Trace, trace
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import figures, phrases
from ctxscope.tui import keys
from ctxscope.tui.charts import trail_chart
from ctxscope.tui.inquiry import Inquiry
from ctxscope.tui.tabs import rows
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.view import TurnView
from ctxscope.tui.widgets.entries import GAP, Entry
from ctxscope.tui.widgets.panel import Panel, entitle
from ctxscope.tui.widgets.part_facts import AUTHORS


class TraceTab(AnalysisTab[Trace | Dilution]):
    """With no text to trace, it lists the directives and their states."""

    NAME = "Trace"
    HINTS = (keys.GO_THERE, keys.TRACE_TEXT, keys.TRACE_IT, keys.ALL_DIRECTIVES)
    BINDINGS = [*keys.TRACE]  # noqa: RUF012

    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__(inquiry)
        self._trail = Panel(id="trail")
        self._trail.display = False

    def compose(self) -> ComposeResult:
        yield from (self._trail, self.entries)

    def question(self, view: TurnView) -> Hashable:
        text = self.inquiry.traced
        return (view.session, text) if text else super().question(view)

    def work(self, view: TurnView) -> Callable[[Session], Trace | Dilution]:
        text, pins, standing = self.inquiry.traced, self.inquiry.pins, self.inquiry.standing
        if text:
            return lambda session: trace(session, session.document(), text)
        return lambda session: measure(session, view.document, standing(session, view, pins))

    def show(self, view: TurnView) -> None:
        stepped = view is not self.view
        super().show(view)
        if stepped:
            self.draw_result()

    def present(self, result: Trace | Dilution) -> Iterator[Entry]:
        self._trail.display = isinstance(result, Trace)
        return self._traced(result) if isinstance(result, Trace) else self._directives(result)

    def _directives(self, result: Dilution) -> Iterator[Entry]:
        ink = self.ink
        entitle(self.entries, f"Directives on turn {result.document.turn:,}")
        self.entries.border_subtitle = "enter traces one · / traces any sentence or path"
        self.entries.empty = rows.NO_DIRECTIVES
        for reading in result.readings:
            entry = rows.directive_entry(reading.directive, rows.state_mark(reading, ink), ink)
            yield entry._replace(turn=None)
            if reading.presence is None:
                words = Text(phrases.state(reading), ink.bad)
                yield Entry(words, mark=Text("  "), sentence=entry.sentence)

    def _traced(self, found: Trace) -> Iterator[Entry]:
        ink, turn = self.ink, self.view.document.turn if self.view else found.document.turn
        lost = not found.events or found.events[-1].event == "lost"
        verdict = Text.assemble(
            (one_line(found.verdict), ink.strong + (ink.bad if lost else ink.good))
        )
        self._trail.show(
            lambda width, height: [verdict, *trail_chart.lines(found, turn, ink, width, height - 1)]
        )
        entitle(self._trail, one_line(found.path or found.text, max(self.size.width - 8, 2)))
        span = trail_chart.span(found)
        self._trail.border_subtitle = span and f"its share: {span}"
        entitle(self.entries, "Events" if found.events else "Nearest sentences")
        self.entries.border_subtitle = self._on_turn(found, turn)
        self.entries.empty = "No similar sentence was found."
        yield from self._events(found, turn)
        for sentence in found.nearest:
            yield Entry(Text(one_line(sentence, 400)), key=sentence, wraps=True, sentence=sentence)
        if found.later:
            yield GAP
            yield rows.heading("Later sentences with its key words", "they may override it", ink)
        for each in found.later:
            origin = f"{AUTHORS[each.origin]}, in {figures.shorten(each.label, 40)}"
            mark = Text(f"  turn {each.turn:<5,}", ink.muted)
            words = Text.assemble(one_line(each.text, 400), (f"  from {origin}", ink.muted))
            yield Entry(words, mark=mark, key=each, wraps=True, sentence=each.text, turn=each.turn)

    def _events(self, found: Trace, turn: int) -> Iterator[Entry]:
        ink = self.ink
        for event in found.events:
            sign, style = trail_chart.sign(event.event, ink)
            mark = Text.assemble((sign, style), f" turn {event.turn:<5,}")
            words = Text.assemble((f"{event.event:<10}", style), one_line(event.cause))
            yield Entry(words, mark=mark, key=event, turn=event.turn)
        held = [each for each in found.sightings if each.lines]
        if last := next((each for each in reversed(held) if each.turn <= turn), None):
            lines = phrases.line_ranges(last.lines)
            yield GAP
            yield Entry(Text(f"On turn {last.turn:,} the agent had lines {lines}"), wraps=True)

    def _on_turn(self, found: Trace, turn: int) -> str:
        here = next((each for each in found.sightings if each.turn == turn), None)
        if here is None or here.tokens_since is None:
            return f"turn {turn:,}: no word-for-word copy"
        since = figures.tokens(here.tokens_since, found.document.basis)
        share = phrases.share(here.share or 0)
        return f"turn {turn:,}: share {share} · depth {here.depth:.2f} · {since} tokens since"

    def open_entry(self, entry: Entry) -> None:
        if entry.turn:
            self.navigator.go(entry.turn)
        elif entry.sentence:
            self._trace(entry.sentence)

    def action_all_directives(self) -> None:
        self._trace("")

    def _trace(self, text: str) -> None:
        self.inquiry.traced = text
        self.ask_again()
