"""The list of keys."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ctxscope.tui import keys
from ctxscope.tui.screens.sheet import Sheet
from ctxscope.tui.theme import Ink

_NARROWEST_FOR_TWO_COLUMNS = 100
_MOUSE = "Click a turn, a row, the map or a hint. Click the chosen row again to open it."


class Help(Sheet):
    def __init__(self) -> None:
        super().__init__("Keys")

    def contents(self, ink: Ink) -> RenderableType:
        groups = list(keys.HELP)
        wide = self.app.size.width >= _NARROWEST_FOR_TWO_COLUMNS
        half = len(groups) // 2
        table = Table.grid(padding=(0, 2), expand=True)
        columns = (groups[:half], groups[half:]) if wide else (groups,)
        table.add_row(*(_column(column, ink) for column in columns))
        return Group(table, Text(_MOUSE, ink.muted))


def _column(groups: Iterable[str], ink: Ink) -> Text:
    text = Text()
    for group in groups:
        text.append(f"{group}\n", ink.strong)
        for key in keys.HELP[group]:
            if key.tooltip:
                text.append(f"{key.key_display:<10}", ink.accent).append(f"{key.tooltip}\n")
        text.append("\n")
    return text[:-1]
