"""The timeline charts every turn's size, and marks compactions and the chosen turn."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message

from ctxscope.model.document import Document
from ctxscope.model.enums import WindowSource
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.charts.cells import TurnColumn, legible_turns, turn_columns
from ctxscope.report.charts.draw import EIGHTHS
from ctxscope.tui.charts.strips import BLANK, Axis, joined
from ctxscope.tui.snapshots import SessionSnapshot, TurnSnapshot
from ctxscope.tui.theme import Palette
from ctxscope.tui.widgets.canvas import Canvas
from ctxscope.tui.widgets.panel import set_title

_WIDEST_TURN = 6
_LINES_BELOW_CHART = 2


class Timeline(Canvas):
    @dataclass
    class Picked(Message):
        turn: int

    def __init__(self) -> None:
        super().__init__()
        self._session: SessionSnapshot | None = None
        self._view: TurnSnapshot | None = None
        self._turn = 0
        self._columns: list[TurnColumn] = []
        self._shown = range(0)
        self._compactions = 0
        self._summary = ""

    def show(self, session: SessionSnapshot, turn: int, view: TurnSnapshot | None) -> None:
        """`view` may still be of an earlier choice than `turn`."""
        if session is not self._session:
            self._session = session
            self._columns = []
            self._compactions = sum(turn.compacted for turn in session.turns)
            self._summary = _summary(session)
        if view:
            set_title(self, "Turns", " · ".join(_limits(view.document)))
        self._turn = turn
        self._view = view
        self._fit(self.size.width)
        self.redraw()

    def _fit(self, width: int) -> None:
        if self._session is None or not width:
            return
        turns = self._session.turns
        shown = legible_turns(len(turns), self._compactions, self._turn, width)
        cells = min(width, len(shown) * _WIDEST_TURN)
        if len(self._columns) != cells or shown != self._shown:
            self._shown = shown
            self._columns = turn_columns(turns[shown.start - 1 : shown.stop - 1], cells)
            is_zoomed = len(shown) < len(turns)
            zoom = f"turns {shown.start:,}–{shown.stop - 1:,} shown · " if is_zoomed else ""
            self.border_subtitle = zoom + self._summary

    def draw(self, width: int, height: int) -> Iterator[Text]:
        self._fit(width)
        if not self._columns:
            return
        yield from self._chart(max(height - _LINES_BELOW_CHART, 1))
        yield self._axis(width)
        if self._view:
            yield self._activity(self._view, width)

    def _chart(self, height: int) -> Iterator[Text]:
        peak = max((column.tokens or 0 for column in self._columns), default=0) or 1
        document = self._view.document if self._view else None
        limit = (document.threshold or document.window) if document else peak
        palette = self.palette
        sizes = [column.tokens or 0 for column in self._columns]
        tops = [max(round(size / peak * height * 8), 1) for size in sizes]
        for row in reversed(range(height)):
            level = peak * (row + 1) / height
            yield joined(
                self._cell(column, top - row * 8, min(size, level) / limit, palette)
                for column, size, top in zip(self._columns, sizes, tops, strict=True)
            )

    def _cell(
        self, column: TurnColumn, eighths: int, fullness: float, palette: Palette
    ) -> tuple[str, Style]:
        chosen = self._turn in column.turns
        if eighths <= 0:
            return ("┊", palette.warning) if column.compaction else BLANK
        if column.tokens is None:
            return "·", palette.strong if chosen else palette.muted
        block = EIGHTHS[min(eighths, 8)]
        if chosen:
            return block if palette.coloured else "▒", palette.strong
        return block, palette.heat(fullness, 0.55 if column.turns.start > self._turn else 0)

    def _axis(self, width: int) -> Text:
        palette = self.palette
        axis = Axis(width)
        chosen = [x for x, column in enumerate(self._columns) if self._turn in column.turns]
        marks = [(x, c.compaction) for x, c in enumerate(self._columns) if c.compaction]
        for x, _ in marks:
            axis.put(x, "↓", palette.warning)
        if chosen:
            x = chosen[len(chosen) // 2]
            axis.put(x, "▲", palette.strong)
            axis.beside(x, str(self._turn), palette.strong)
        for x, turn in marks:
            if axis.cells[x][0] == "↓":
                for words in (f"{turn} compacted", str(turn)):
                    if axis.label(x + 1, words, palette.warning, attached=True):
                        break
        for x, turn in _ticks(self._columns):
            axis.label(min(x, width - len(str(turn))), str(turn), palette.muted)
        return joined(axis.cells)

    def _activity(self, view: TurnSnapshot, width: int) -> Text:
        palette = self.palette
        line = Text()
        activity = view.activity
        if activity.prompt:
            room = max(width * 3 // 5, width - len(activity.action) - 6)
            line.append("❯ ", palette.accent).append(
                one_line(activity.prompt, max(room, 2)), palette.strong
            )
            line.append("  ")
        if activity.action:
            line.append("→ ", palette.accent).append(one_line(activity.action, width))
        line.truncate(width, overflow="ellipsis")
        return line

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.x < len(self._columns):
            column = self._columns[offset.x]
            self.post_message(self.Picked(column.compaction or column.largest))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Picked(self._turn + 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Picked(self._turn - 1))


def _ticks(columns: list[TurnColumn]) -> Iterator[tuple[int, int]]:
    """Return the first turn and round ones, about ten cells apart or more."""
    if not columns:
        return
    first = columns[0].turns[0]
    least = (columns[-1].turns[-1] - first + 1) * 10 / len(columns)
    step = next(m * 10**e for e in range(9) for m in (1, 2, 5) if m * 10**e >= least)
    yield 0, first
    for x, column in enumerate(columns):
        turn = column.turns[-1] // step * step
        if x and turn in column.turns and turn not in columns[x - 1].turns:
            yield x, turn


def _limits(document: Document) -> Iterator[str]:
    guess = " (a guess)" if document.window_source is WindowSource.GUESS else ""
    yield f"window {document.window:,}{guess}"
    if document.threshold is not None:
        room = document.threshold - document.total
        left = f"{numbers.tokens(room, document.total_basis)} left" if room > 0 else "due"
        yield f"compacts at {document.threshold:,}, {left}"


def _summary(session: SessionSnapshot) -> str:
    peak = max(session.turns, key=lambda turn: turn.reported or 0, default=None)
    if peak is None or peak.reported is None:
        return "no sizes reported"
    bill = session.bill
    spent = ""
    if bill.total is not None:
        at_least = "at least " if bill.unpriced else ""
        spent = f" · {at_least}{numbers.dollars(bill.total)} at API prices"
        if bill.subagents:
            spent += f", {numbers.dollars(bill.total - (bill.own or 0))} of it in subagents"
    return f"reported peak {peak.reported:,} at turn {peak.turn:,}{spent}"
