"""This list holds sentences and figures. Long rows wrap, and some rows open."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from rich.text import Text

from ctxscope.model.document import Part
from ctxscope.tui.widgets.canvas import spread
from ctxscope.tui.widgets.row_list import ARROWS, RowList


class Entry(NamedTuple):
    text: Text
    figures: Text = Text()
    mark: Text = Text()
    """The mark stands before the text, which wraps clear of it."""
    key: Hashable = None
    """The key is the same from turn to turn, so that the cursor and what is open carry over."""
    wraps: bool = False
    inside: Sequence["Entry"] = ()
    sentence: str = ""
    """The row is about this directive or path."""
    words: str = ""
    """The row quotes this message or rule, which the user may want to keep."""
    part: Part | None = None
    turn: int | None = None


GAP = Entry(Text())


class EntryList(RowList[Entry]):
    """Its rows are screen lines, each a copy of the entry it belongs to."""

    def __init__(self) -> None:
        super().__init__(_line)
        self.starts_on_a_leaf = True
        self._entries: Sequence[Entry] = ()
        self._opened: set[Hashable] = set()
        self._wanted: Hashable = None

    def fill(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        rows = [*self._lines(entries, 0)]
        keyed = [n for n, row in enumerate(rows) if row.key is not None]
        same = (n for n in keyed if rows[n].key == self._wanted)
        leaves = (n for n in keyed if not (rows[n].inside and self.starts_on_a_leaf))
        self.show(rows, next(chain(same, leaves), 0))

    def fold(self, opened: bool | None = None) -> None:
        if (row := self.current) and row.inside and opened != (row.key in self._opened):
            self._opened ^= {row.key}
            self._wanted = row.key
            self.fill(self._entries)

    def action_move(self, rows: int) -> None:
        onto = self.cursor + rows
        if 0 <= onto < len(self.rows) and self.rows[onto] is GAP:
            rows += 1 if rows > 0 else -1
        super().action_move(rows)
        self._wanted = self.current.key if self.current else None

    def on_resize(self) -> None:
        self.fill(self._entries)

    def _lines(self, entries: Sequence[Entry], depth: int) -> Iterator[Entry]:
        for entry in entries:
            opened = entry.key in self._opened
            if depth or entry.inside:
                arrow = (ARROWS[opened] if entry.inside else "", self.palette.muted)
                entry = entry._replace(mark=Text.assemble("  " * depth, entry.mark, arrow))
            yield from self._wrapped(entry) if entry.wraps else [entry]
            if opened:
                yield from self._lines(entry.inside, depth + 1)

    def _wrapped(self, entry: Entry) -> Iterator[Entry]:
        room = self.size.width - 5 - entry.mark.cell_len - entry.figures.cell_len
        if entry.text.cell_len <= room:
            yield entry
            return
        first, *rest = entry.text.wrap(self.app.console, max(room, 20))
        yield entry._replace(text=first)
        indent = Text(" " * entry.mark.cell_len)
        yield from (entry._replace(text=line, mark=indent, figures=Text()) for line in rest)


def _line(entry: Entry, width: int) -> Text:
    return spread(Text.assemble(entry.mark, entry.text), entry.figures, width)
