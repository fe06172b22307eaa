"""This panel shows what a repo view knows beyond its first request, in place of the turns."""

from collections.abc import Iterator

from rich.style import Style
from rich.text import Text

from ctxscope.model.basis import basis_of
from ctxscope.model.document import Document
from ctxscope.model.enums import Kind
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.numbers import signed_tokens
from ctxscope.report.shorten import shorten
from ctxscope.tui import keys
from ctxscope.tui.read_preview import ReadCost
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.widgets.entry_list import Entry, EntryList
from ctxscope.tui.widgets.panel import set_title

_LABEL_WIDTH = 14


class RepoPanel(EntryList):
    BINDINGS = [keys.NEXT_PANE]  # noqa: RUF012

    _view: TurnSnapshot | None = None

    def show_view(self, view: TurnSnapshot) -> None:
        if view is not self._view:
            self._view = view
            self._present()

    def on_mount(self) -> None:
        self.empty = "Nothing would load on demand, and nothing is cut or skipped."
        self.app.theme_changed_signal.subscribe(self, lambda _: self._present())

    def on_resize(self) -> None:
        self.call_next(self._fit)

    def _fit(self) -> None:
        self.styles.height = max(len(self.rows), 1) + self.styles.border.spacing.height

    def _present(self) -> None:
        if (view := self._view) is None:
            return
        document, cost = view.document, view.cost
        unmeasured = [issue for issue in document.notes if issue.cause is LoadIssueKind.UNMEASURED]
        faults = [issue for issue in document.notes if issue.cause is not LoadIssueKind.UNMEASURED]
        if cost:
            added = signed_tokens(cost.tokens, basis_of(cost.parts))
            set_title(self, f"Touching {shorten(cost.file, 40)}", f"{added} tokens")
        else:
            set_title(self, "Beyond the first request", "r shows what touching a file costs")
        counts = {
            "on demand": len(document.on_demand),
            "not loaded as written": len(faults),
            "not measured": len(unmeasured),
        }
        self.border_subtitle = " · ".join(f"{n:,} {what}" for what, n in counts.items() if n)
        self.fill(
            [
                *(self._added(cost) if cost else ()),
                *(self._note(n, n.cause.replace("_", " "), self.palette.warning) for n in faults),
                *self._on_demand(document),
                *(self._note(issue, "not measured", self.palette.muted) for issue in unmeasured),
            ]
        )
        self._fit()

    def _added(self, cost: ReadCost) -> Iterator[Entry]:
        files = [part for part in cost.parts if part.path and part.kind is not Kind.HISTORY]
        for part in files:
            label = "read" if part.kind is Kind.FILES else "injected"
            tokens = signed_tokens(part.tokens, part.basis)
            yield self._file(label, self.palette.good, part.kind, part.label, part.trigger, tokens)
        if rest := cost.tokens - sum(part.tokens for part in files):
            words = Text("  the call and its framing", self.palette.muted)
            yield Entry(words, Text(signed_tokens(rest, basis_of(cost.parts))), _label("", Style()))

    def _on_demand(self, document: Document) -> Iterator[Entry]:
        for file in sorted(document.on_demand, key=lambda file: -file.tokens):
            tokens = numbers.tokens(file.tokens, file.basis)
            yield self._file(
                "on demand", self.palette.muted, file.kind, file.path, file.trigger, tokens
            )

    def _file(
        self, label: str, style: Style, kind: Kind, path: str, trigger: str | None, tokens: str
    ) -> Entry:
        why = (f"  {one_line(trigger or '')}", self.palette.muted)
        words = Text.assemble(self.palette.swatch(kind), " ", shorten(path, 40), why)
        return Entry(words, Text(tokens), _label(label, style), key=(label, path))

    def _note(self, issue: LoadIssue, label: str, style: Style) -> Entry:
        return Entry(
            Text(one_line(str(issue), 600)), mark=_label(label, style), key=issue, wraps=True
        )


def _label(words: str, style: Style) -> Text:
    return Text.assemble((words.ljust(_LABEL_WIDTH), style))
