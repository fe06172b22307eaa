"""This module defines a tab, and how one gets its result from the worker."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.widget import Widget

from ctxscope.model.document import Document, Part
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.tui import keys
from ctxscope.tui.clipboard import copy_as_instruction
from ctxscope.tui.pager import HEADER, TextPosition
from ctxscope.tui.screens.reader import Reader
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.theme import Palette
from ctxscope.tui.widgets.canvas import palette_of
from ctxscope.tui.widgets.entry_list import Entry, EntryList
from ctxscope.tui.widgets.panel import Panel
from ctxscope.tui.worker import Urgency

R = TypeVar("R")

_UNNOTICED_SECONDS = 0.3


class Tab(Vertical):
    NAME: ClassVar[str]
    HINTS: ClassVar[Sequence[Binding]]
    first_focus: Widget

    @dataclass
    class PartWanted(Message):
        turn: int
        part: str | None
        """This is a part's id, or its file's path."""

    def show(self, view: TurnSnapshot) -> None:
        """This is called only while the tab is in view, and often with the same view."""
        raise NotImplementedError

    def leave(self) -> None:
        """Stop any work, since another tab is taking its place."""

    def traceable(self) -> str:
        """Return the chosen directive or path, if there is one."""
        raise NotImplementedError

    def sentences(self) -> list[str]:
        """Return the directives and paths in view, to offer when asking for one."""
        return []


class AnalysisTab(Tab, Generic[R]):
    """This tab has a list of entries, and whatever else is drawn from one result."""

    BINDINGS = [*keys.ROWS, keys.KEEP]  # noqa: RUF012

    def __init__(self, tab_state: TabState) -> None:
        super().__init__(classes="analysis")
        self.tab_state = tab_state
        self.navigator = tab_state.navigator
        self.entries = self.first_focus = EntryList()
        self.view: TurnSnapshot | None = None
        self.result: R | None = None
        self._asked: Hashable = None
        self._answered: Hashable = None

    @property
    def palette(self) -> Palette:
        return palette_of(self.app)

    def question(self, view: TurnSnapshot) -> Hashable:
        """Return everything that the result depends on."""
        return view, self.tab_state.pins

    def work(self, view: TurnSnapshot) -> Callable[[Session], R]:
        """Return the function to run on the worker."""
        raise NotImplementedError

    def present(self, result: R) -> Iterable[Entry]:
        """Draw the panels, and give the entries."""
        raise NotImplementedError

    def follow_cursor(self) -> None:
        """Bring up to date whatever shows the chosen entry."""

    def show(self, view: TurnSnapshot) -> None:
        self.view = view
        question = self.question(view)
        if question == self._asked:
            return
        self._asked = question
        self.entries.empty = "Working…"
        self.navigator.worker.abandon("analysis")
        self.navigator.ask(
            "analysis",
            f"Preparing the {self.NAME.lower()}",
            self.work(view),
            self._answer,
            self._fail,
            Urgency.SOON,
        )
        self.set_timer(_UNNOTICED_SECONDS, self._fade_if_stale)

    def ask_again(self) -> None:
        if view := self.navigator.own_view:
            self.show(view)

    def leave(self) -> None:
        self._asked = self._answered
        self.navigator.worker.abandon("analysis")
        self.navigator.worker.abandon("detail")

    def traceable(self) -> str:
        return self.entries.current.sentence if self.entries.current else ""

    def draw_result(self) -> None:
        if self.result is not None and self.display:
            self.entries.fill([*self.present(self.result)])
            self.follow_cursor()

    def sentences(self) -> list[str]:
        return [row.sentence for row in self.entries.rows]

    def read(self, document: Document, part: Part, words: str = "") -> None:
        self.app.push_screen(
            Reader(document, TextPosition(document.parts.index(part), HEADER), words)
        )

    def open_entry(self, entry: Entry) -> None:
        raise NotImplementedError

    def _answer(self, result: R | None) -> None:
        self.result = result
        self._answered = self._asked
        self._fade_if_stale()
        self.draw_result()

    def _fail(self, error: CtxscopeError) -> None:
        self._answer(None)
        self.entries.empty = one_line(str(error))
        self.entries.fill([])
        for panel in self.query(Panel):
            panel.show(None)

    def _fade_if_stale(self) -> None:
        self.set_class(self._asked != self._answered, "-stale")

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.draw_result())

    def on_resize(self) -> None:
        self.draw_result()

    def on_show(self) -> None:
        self.draw_result()

    def on_row_list_moved(self) -> None:
        self.follow_cursor()

    def on_row_list_clicked(self, event: EntryList.Clicked) -> None:
        if event.again:
            self.action_open()

    def action_fold(self, opened: bool | None = None) -> None:
        self.entries.fold(opened)

    def action_copy_line(self) -> None:
        copy_as_instruction(self.app, self.entries.current.words if self.entries.current else "")

    def action_open(self) -> None:
        if entry := self.entries.current:
            self.entries.fold() if entry.inside else self.open_entry(entry)
