"""Dialogs in which typing narrows a list subclass this."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from ctxscope.tui.theme import Palette
from ctxscope.tui.widgets.row_list import RowList

T = TypeVar("T")


class Picker(ModalScreen[T | None], Generic[T]):
    BINDINGS = [  # noqa: RUF012
        Binding("escape", "dismiss"),
        Binding("down,ctrl+n", "move(1)"),
        Binding("up,ctrl+p", "move(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
    ]

    def __init__(self, title: str, placeholder: str) -> None:
        super().__init__()
        self.field = Input(placeholder=placeholder, compact=True, select_on_focus=False)
        self.choices: RowList[T] = RowList(self.line)
        self.choices.can_focus = False
        self.frame = Vertical(self.field, self.choices, classes="dialog")
        self.frame.border_title = title
        self._listed_for = ""

    @property
    def palette(self) -> Palette:
        return self.choices.palette

    def matching(self, words: str) -> Sequence[T]:
        raise NotImplementedError

    def line(self, choice: T, width: int) -> Text:
        raise NotImplementedError

    def choose(self, choice: T) -> None:
        self.dismiss(choice)

    def relist(self, cursor: int = 0) -> None:
        self._listed_for = self.field.value
        self.choices.show(self.matching(self.field.value.strip()), cursor)

    def compose(self) -> ComposeResult:
        yield self.frame

    def on_mount(self) -> None:
        self.set_focus(self.field)

    def on_input_changed(self) -> None:
        if self.field.value != self._listed_for:
            self.relist()

    def on_input_submitted(self) -> None:
        self.on_input_changed()
        self.on_row_list_clicked()

    def on_row_list_clicked(self) -> None:
        if self.is_active and (choice := self.choices.current) is not None:
            self.choose(choice)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.dismiss(None)

    def action_move(self, rows: int) -> None:
        self.choices.action_move(rows)

    def action_page(self, pages: int) -> None:
        self.choices.action_page(pages)
