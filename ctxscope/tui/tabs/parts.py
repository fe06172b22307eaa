"""The Parts tab shows the tree of parts, the chosen one's text, and the map."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ctxscope.model.document import Document
from ctxscope.model.enums import Kind
from ctxscope.report.shorten import shorten
from ctxscope.tui import keys
from ctxscope.tui.clipboard import copy_parts
from ctxscope.tui.pager import HEADER, TextPosition, displayed
from ctxscope.tui.part_rows import PartRow
from ctxscope.tui.screens.part_picker import PartMatch, PartPicker
from ctxscope.tui.screens.reader import Reader
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.tabs.base import Tab
from ctxscope.tui.widgets.document_map import DocumentMap
from ctxscope.tui.widgets.part_facts import PartFacts
from ctxscope.tui.widgets.part_tree import PartTree
from ctxscope.tui.widgets.text_view import TextView


class PartsTab(Tab):
    NAME = "Parts"
    HINTS = (keys.READ, keys.FOLD, keys.FIND, keys.TRACE_IT, keys.COLOUR)
    BINDINGS = [*keys.ROWS, *keys.PARTS]  # noqa: RUF012

    def __init__(self, tab_state: TabState) -> None:
        super().__init__()
        self._tree = self.first_focus = PartTree(tab_state.navigator)
        self._text = TextView()
        self._map = DocumentMap()
        self._detail = Vertical(PartFacts(), self._text, id="detail")
        self._view: TurnSnapshot | None = None
        self._row: PartRow | None = None
        self.wanted: tuple[int, str | None] | None = None
        """This names a turn, and the id of the part to select once that turn is shown."""

    def compose(self) -> ComposeResult:
        yield Horizontal(self._tree, self._detail)
        yield self._map
        yield PartFacts(id="status")

    def show(self, view: TurnSnapshot) -> None:
        if view is not self._view:
            afresh = self._view is None or self._view.session.ref != view.session.ref
            preview = self._view.cost.file if self._view and self._view.cost else None
            self._view = view
            self._tree.show_document(view.document, afresh=afresh)
            if view.cost and view.cost.file != preview:
                for part in view.cost.parts:
                    if part.kind in {Kind.FILES, Kind.RULES}:
                        self._tree.select(part)
        self._select_wanted(view.document)
        # Not left to the tree's message, which would arrive a frame late.
        self.on_row_list_moved()

    def _select_wanted(self, document: Document) -> None:
        if self.wanted and self.wanted[0] == document.turn:
            _, wanted = self.wanted
            self.wanted = None
            named = (p for p in reversed(document.parts) if wanted and wanted in (p.id, p.path))
            newest = (part for part in document.parts if part.entered == document.turn)
            largest = max(newest, key=lambda part: part.tokens, default=None) if wanted else None
            if part := next(named, largest):
                self._tree.select(part, among_reads=True)

    def traceable(self) -> str:
        row = self._tree.current
        return (row.parts[0].path or "") if row and row.key[0] not in {"kind", "more"} else ""

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._label())

    def on_show(self) -> None:
        self._label()

    def on_resize(self) -> None:
        self._label()
        if self._text.has_focus and not self._detail.display:
            self._tree.focus()

    def on_row_list_moved(self) -> None:
        row, document = self._tree.current, self._tree.document
        if row is None or document is None or row is self._row:
            return
        same = self._row is not None and self._row.key == row.key
        self._row = row
        parts = row.contents
        self._text.show(parts, headed=len(parts) > 1, keep_place=same)
        for facts in self.query(PartFacts):
            facts.show(row, document, self._tree.group(row))
        self._map.show(document, [(part.start, part.tokens) for part in parts], self._tree.grouping)
        self._label()
        self.on_text_view_scrolled()

    def _label(self) -> None:
        if row := self._row:
            palette = self._tree.palette
            name = shorten(row.label, max(self.size.width * 2 // 5 - 8, 8))
            self._detail.border_title = Text(
                name, palette.strong + palette.kind(self._tree.group(row))
            )
            self._map.label()

    def on_text_view_scrolled(self) -> None:
        # Setting a subtitle costs a frame, even if it is the same.
        if (position := _position(self._text)) != self._detail.border_subtitle:
            self._detail.border_subtitle = position

    def on_row_list_clicked(self, event: PartTree.Clicked) -> None:
        row = self._tree.current
        if row and event.again:
            self.action_open() if row.opened is None else self.action_fold()

    def on_document_map_picked(self, event: DocumentMap.Picked) -> None:
        self._tree.select(event.part)

    def action_fold(self, opened: bool | None = None) -> None:
        self._tree.fold(opened)

    def action_sort(self) -> None:
        self._tree.sort()

    def action_colour(self) -> None:
        self._tree.regroup()

    def action_copy(self) -> None:
        if row := self._tree.current:
            copy_parts(self.app, row.contents, row.label)

    def action_open(self) -> None:
        if (row := self._tree.current) and (document := self._tree.document):
            top = self._text.top if row is self._row else TextPosition(0, HEADER)
            part = row.parts[top.part]
            before = len(displayed(part.text[: row.offset]))
            offset = before + max(top.offset, 0) or HEADER
            self.app.push_screen(Reader(document, TextPosition(document.parts.index(part), offset)))

    async def action_find(self) -> None:
        if document := self._tree.document:
            await self.app.push_screen(
                PartPicker(document), lambda found: self._reveal(document, found)
            )

    def _reveal(self, document: Document, found: PartMatch | None) -> None:
        if found is None:
            return
        self._tree.select(found.part)
        if found.words:
            place = TextPosition(document.parts.index(found.part), HEADER)
            self.app.push_screen(Reader(document, place, found.words))


def _position(view: TextView) -> str:
    pager, top = view.pager, view.top
    if pager.headed:
        return f"part {top.part + 1:,} of {len(pager.parts):,}"
    text = pager.text(0).removesuffix("\n") if pager.parts else ""
    line = text.count("\n", 0, max(top.offset, 0)) + 1
    last = text.count("\n") + 1
    return f"line {line:,} of {last:,}" if text else ""
