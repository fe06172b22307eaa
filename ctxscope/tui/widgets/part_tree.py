"""The tree lists a document's parts, with their tokens, shares and bars."""

from collections.abc import Sequence

from rich.text import Text

from ctxscope.model.document import Document, Part, Section
from ctxscope.model.enums import INSTRUCTION_KINDS
from ctxscope.report import numbers, wording
from ctxscope.report.shorten import shorten
from ctxscope.tui.grouping import BY_KIND, BY_ORIGIN, Group, Grouping
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.part_rows import PartRow, TreeState, locate, part_row
from ctxscope.tui.widgets.canvas import spread
from ctxscope.tui.widgets.row_list import ARROWS, RowList

_WIDTH_BEFORE_BARS = 34


class PartTree(RowList[PartRow]):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(self._line)
        self.document: Document | None = None
        self._navigator = navigator
        self._state = TreeState()
        self._sections: dict[str, Sequence[Section]] = {}
        self._largest = 1
        self._wanted: PartRow | None = None
        """This is the user's choice, which is kept through turns that lack it."""

    @property
    def grouping(self) -> Grouping:
        return self._state.grouping

    def group(self, row: PartRow) -> Group:
        return self.grouping(row.parts[0])

    def show_document(self, document: Document, *, afresh: bool) -> None:
        if self.document and self.document.tokenizer != document.tokenizer:
            self._sections = {}
        self.document = document
        if afresh:
            self._state = TreeState(by_size=self._state.by_size, grouping=self.grouping)
            self._wanted = None
            if seen := [part for part in document.parts if part.text]:
                self._wanted = part_row(max(seen, key=lambda part: part.tokens))
        if self._wanted and self._wanted.key[0] not in {"kind", "more"}:
            # A prompt keeps its id when it becomes history, so its kind is looked up anew.
            wanted = self._wanted.parts[0].id
            if part := next((part for part in document.parts if part.id == wanted), None):
                self._state.reveal(part)
        self._rebuild()

    def select(self, part: Part, *, among_reads: bool = False) -> None:
        """`among_reads` opens the row that the part shares with other reads of its file."""
        self._state.reveal(part)
        if among_reads and part.path:
            self._state.opened.add(("file", part.path))
        self._wanted = part_row(part)
        self._rebuild()

    def sort(self) -> None:
        self._state.by_size = not self._state.by_size
        self._rebuild()

    def regroup(self) -> None:
        self._state.grouping = BY_ORIGIN if self.grouping is BY_KIND else BY_KIND
        if self.document:
            self.show_document(self.document, afresh=False)

    def fold(self, opened: bool | None) -> None:
        """Open or close the row, or switch it. Closing a closed row goes to its parent."""
        if (row := self.current) is None:
            return
        if row.opened is not None and row.opened != opened:
            self._state.opened ^= {row.key}
            self._wanted = row
            self._rebuild()
        elif opened is False and row.guide:
            above = reversed(range(self.cursor))
            parent = next(n for n in above if len(self.rows[n].guide) < len(row.guide))
            self.action_move(parent - self.cursor)

    def action_move(self, rows: int) -> None:
        super().action_move(rows)
        self._wanted = self.current

    def _rebuild(self) -> None:
        if self.document is None:
            return
        rows = self._state.rows(self.document, self._sections)
        self._largest = max((row.tokens for row in rows), default=0) or 1
        self.show(rows, locate(rows, self._wanted) if self._wanted else 0)
        by_kind = self.grouping is BY_KIND
        order = "size" if self._state.by_size else "position"
        self.border_title = f"Parts by {order}" if by_kind else f"Who wrote it, by {order}"
        self.border_subtitle = "tokens · share of the context"
        if not by_kind:
            self.border_subtitle = wording.authorship(self.document)
        self.post_message(self.Moved())
        self._count_sections(self.document.turn)

    def _count_sections(self, turn: int) -> None:
        files = [row.parts[0] for row in self.rows if row.opened and row.key[0] == "part"]
        missing = [p for p in files if p.kind in INSTRUCTION_KINDS and p.text not in self._sections]

        def keep(sections: dict[str, Sequence[Section]]) -> None:
            self._sections |= sections
            self._rebuild()

        if missing:
            self._navigator.ask(
                "sections",
                "Counting headings",
                lambda session: {part.text: session.sections(part, turn) for part in missing},
                keep,
            )

    def _line(self, row: PartRow, width: int) -> Text:
        palette = self.palette
        top = not row.guide
        bar_width = (width - _WIDTH_BEFORE_BARS) // 3
        share = numbers.share(row.tokens, self.document.size if self.document else 0)
        right = Text.assemble(
            (numbers.tokens(row.tokens, row.basis), palette.strong if top else ""),
            (f"{share:>7}", palette.muted),
        )
        if bar_width > 2:
            # Thin, because block bars on neighbouring rows would merge into one shape.
            halves = max(round(row.tokens / self._largest * bar_width * 2), row.tokens > 0)
            bar = "━" * (halves // 2) + "╸" * (halves % 2)
            right.append(f" {bar:<{bar_width}}", palette.kind(self.group(row), 0 if top else 0.3))
        return spread(self._caption(row, width - right.cell_len - 2), right, width)

    def _caption(self, row: PartRow, width: int) -> Text:
        palette = self.palette
        name = Text.assemble(
            ("  " + row.guide if row.guide else "", palette.faint),
            (ARROWS[row.opened], palette.muted),
        )
        if not row.guide:
            name.append_text(palette.swatch(self.group(row))).append(" ")
        count = f" {row.count_label}" if row.count_label else ""
        style = {"kind": palette.strong, "more": palette.muted}.get(row.key[0], "")
        name.append(shorten(row.label, width - name.cell_len - len(count)), style)
        return name.append(count, palette.warning if row.key[0] == "file" else palette.muted)
