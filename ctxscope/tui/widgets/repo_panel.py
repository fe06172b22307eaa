"""What a repo view knows beyond its first request. It takes the place of the turns."""

from collections.abc import Iterator

from rich.style import Style
from rich.text import Text

from ctxscope.model.document import Document
from ctxscope.model.setup import Cause, Note
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Kind
from ctxscope.report import figures, phrases
from ctxscope.tui import keys
from ctxscope.tui.outline import least_sure
from ctxscope.tui.touch import Cost
from ctxscope.tui.view import TurnView
from ctxscope.tui.widgets.entries import Entries, Entry
from ctxscope.tui.widgets.panel import entitle

_LABEL_WIDTH = 14


class RepoPanel(Entries):
    BINDINGS = [keys.NEXT_PANE]  # noqa: RUF012

    _view: TurnView | None = None

    def show_view(self, view: TurnView) -> None:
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
        unmeasured = [note for note in document.notes if note.cause is Cause.UNMEASURED]
        faults = [note for note in document.notes if note.cause is not Cause.UNMEASURED]
        if cost:
            added = phrases.delta(cost.tokens, least_sure(cost.parts))
            entitle(self, f"Touching {figures.shorten(cost.file, 40)}", f"{added} tokens")
        else:
            entitle(self, "Beyond the first request", "r shows what touching a file costs")
        counts = {
            "on demand": len(document.on_demand),
            "not loaded as written": len(faults),
            "not measured": len(unmeasured),
        }
        self.border_subtitle = " · ".join(f"{n:,} {what}" for what, n in counts.items() if n)
        self.fill(
            [
                *(self._added(cost) if cost else ()),
                *(self._note(n, n.cause.replace("_", " "), self.ink.warning) for n in faults),
                *self._on_demand(document),
                *(self._note(note, "not measured", self.ink.muted) for note in unmeasured),
            ]
        )
        self._fit()

    def _added(self, cost: Cost) -> Iterator[Entry]:
        files = [part for part in cost.parts if part.path and part.kind is not Kind.HISTORY]
        for part in files:
            label = "read" if part.kind is Kind.FILES else "injected"
            tokens = phrases.delta(part.tokens, part.basis)
            yield self._file(label, self.ink.good, part.kind, part.label, part.trigger, tokens)
        if rest := cost.tokens - sum(part.tokens for part in files):
            words = Text("  the call and its framing", self.ink.muted)
            yield Entry(
                words, Text(phrases.delta(rest, least_sure(cost.parts))), _label("", Style())
            )

    def _on_demand(self, document: Document) -> Iterator[Entry]:
        for each in sorted(document.on_demand, key=lambda each: -each.tokens):
            tokens = figures.tokens(each.tokens, each.basis)
            yield self._file(
                "on demand", self.ink.muted, each.kind, each.path, each.trigger, tokens
            )

    def _file(
        self, label: str, style: Style, kind: Kind, path: str, trigger: str | None, tokens: str
    ) -> Entry:
        why = (f"  {one_line(trigger or '')}", self.ink.muted)
        words = Text.assemble(self.ink.swatch(kind), " ", figures.shorten(path, 40), why)
        return Entry(words, Text(tokens), _label(label, style), key=(label, path))

    def _note(self, note: Note, label: str, style: Style) -> Entry:
        return Entry(
            Text(one_line(str(note), 600)), mark=_label(label, style), key=note, wraps=True
        )


def _label(words: str, style: Style) -> Text:
    return Text.assemble((words.ljust(_LABEL_WIDTH), style))
