"""The timeline stacks every turn by kind, and marks events and the chosen turn."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.message import Message

from ctxscope.analysis.timeline import TurnEvents, events_of
from ctxscope.model.text import one_line
from ctxscope.report.charts.cells import StackColumn, legible_turns, stack_columns
from ctxscope.report.charts.data import StackChart
from ctxscope.report.palette import TURN_MARKS
from ctxscope.tui.charts.stacks import StackCell, drawn, stack
from ctxscope.tui.charts.strips import BLANK, Axis, Cell, cell_of, joined
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.snapshots import SessionSnapshot, TurnSnapshot
from ctxscope.tui.theme import Palette
from ctxscope.tui.widgets.canvas import Canvas
from ctxscope.tui.widgets.panel import set_title

_FILL_SECONDS = 0.3
_WIDEST_TURN = 6
_LINES_BELOW_CHART = 2


class Timeline(Canvas):
    @dataclass
    class Picked(Message):
        turn: int

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self._session: SessionSnapshot | None = None
        self._events: list[TurnEvents] = []
        self._columns: list[StackColumn] = []
        self._stacks: list[list[StackCell]] = []
        self._fitted_for: Hashable = None
        self._compactions = 0
        self._counts_drawn = 0

    def on_mount(self) -> None:
        self.set_interval(_FILL_SECONDS, self._fill_in)

    def _fill_in(self) -> None:
        if len(self._navigator.counted) != self._counts_drawn:
            self.redraw()

    @property
    def _turn(self) -> int:
        return self._navigator.turn

    def show(self, session: SessionSnapshot) -> None:
        if session is not self._session:
            self._session = session
            self._events = events_of(session.turns)
            self._compactions = sum(turn.compacted for turn in session.turns)
            set_title(self, "Turns", _peak(session))
        self._fit(*self.size)
        self.redraw()

    def _fit(self, width: int, height: int) -> None:
        if self._session is None or not width:
            return
        turns, counted = self._session.turns, self._navigator.counted[:]
        shown = legible_turns(len(turns), self._compactions, self._turn, width)
        if (self._session, shown, width, height, len(counted)) == self._fitted_for:
            return
        self._fitted_for = self._session, shown, width, height, len(counted)
        self._counts_drawn = len(counted)
        chart = StackChart(turns, self._events, counted)
        self._columns = stack_columns(chart, shown, min(width, len(shown) * _WIDEST_TURN))
        peak = max(column.size for column in self._columns) or 1
        rows = max(height - _LINES_BELOW_CHART, 1)
        self._stacks = [stack(column, peak, rows) for column in self._columns]
        used = {mark for column in self._columns for mark in column.marks[:1]}
        legend = [f"{sign.text} {name}" for name, sign in TURN_MARKS.items() if sign in used]
        zoom = [f"turns {shown.start:,}–{shown.stop - 1:,} shown"] * (len(shown) < len(turns))
        if (subtitle := "  ".join(zoom + legend)) != self.border_subtitle:
            self.border_subtitle = subtitle

    def draw(self, width: int, height: int) -> Iterator[Text]:
        self._fit(width, height)
        if not self._columns:
            return
        palette = self.palette
        for row in reversed(range(len(self._stacks[0]))):
            pairs = zip(self._columns, self._stacks, strict=True)
            yield joined(self._cell(column, cells[row], palette) for column, cells in pairs)
        yield self._axis(width)
        if view := self._navigator.view:
            yield self._activity(view, width)

    def _cell(self, column: StackColumn, cell: StackCell, palette: Palette) -> Cell:
        if not cell.eighths:
            return ("┊", palette.warning) if column.compaction else BLANK
        if not column.size:
            return "·", palette.muted
        return drawn(cell, palette, is_later=column.turns.start > self._turn)

    def _axis(self, width: int) -> Text:
        """A turn's number gives way to a mark, apart from the chosen turn's."""
        palette = self.palette
        axis = Axis(width)
        if chosen := [x for x, column in enumerate(self._columns) if self._turn in column.turns]:
            x = chosen[len(chosen) // 2]
            axis.put(x, "▲", palette.strong)
            axis.beside(x, str(self._turn), palette.strong)
        for x, column in enumerate(self._columns):
            if column.marks and axis.cells[x] == BLANK:
                axis.put(x, *cell_of(column.marks[0], palette))
        for x, column in enumerate(self._columns):
            if column.compaction and axis.cells[x][0] == "↓":
                for words in (f"{column.compaction} compacted", str(column.compaction)):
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


def _ticks(columns: list[StackColumn]) -> Iterator[tuple[int, int]]:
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


def _peak(session: SessionSnapshot) -> str:
    peak = max(session.turns, key=lambda turn: turn.reported or 0, default=None)
    if peak is None or peak.reported is None:
        return "no sizes reported"
    return f"reported peak {peak.reported:,} at turn {peak.turn:,}"
