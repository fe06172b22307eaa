"""The Diff tab shows what changed since the parent turn, or since a marked base."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ctxscope.analysis.diff import Change, ChangeKind, Diff, compare
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.commands import diff as report
from ctxscope.report.numbers import signed_tokens
from ctxscope.report.palette import KIND_STYLES
from ctxscope.report.shorten import shorten
from ctxscope.tui import keys
from ctxscope.tui.charts import document_chart
from ctxscope.tui.charts.strips import cell_of
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.tabs.shared_rows import heading
from ctxscope.tui.widgets.canvas import fitting
from ctxscope.tui.widgets.entry_list import GAP, Entry
from ctxscope.tui.widgets.panel import Panel, set_title
from ctxscope.tui.widgets.text_view import PatchView

_NO_BASE = "No turn comes before this one. Press m to mark it as the base for another."
_NO_BASE_IN_A_REPO = "Press r to touch a file, or m to mark this view and then edit one."


class DiffResult(NamedTuple):
    diff: Diff | None
    """This is None for a turn with no parent, while no base is marked."""
    base: str


class DiffTab(AnalysisTab[DiffResult]):
    NAME = "Diff"
    HINTS = (keys.MARK, keys.READ, keys.TRACE_IT)

    def __init__(self, tab_state: TabState) -> None:
        super().__init__(tab_state)
        self._maps = Panel(id="maps")
        self._text = PatchView()
        self._detail = Vertical(self._text, id="detail")
        self._changes: dict[Hashable, Change] = {}

    @property
    def _in_a_repo_view(self) -> bool:
        return self.view is not None and self.view.session.is_repo_view

    def compose(self) -> ComposeResult:
        yield self._maps
        yield Horizontal(self.entries, self._detail)

    def question(self, view: TurnSnapshot) -> Hashable:
        return view, self.tab_state.base

    def work(self, view: TurnSnapshot) -> Callable[[Session], DiffResult]:
        base, document = self.tab_state.base, view.document
        parent = view.session.turns[document.turn - 1].parent

        def run(session: Session) -> DiffResult:
            if base is None and view.cost:
                preview = compare(view.cost.before, document, session)
                return DiffResult(preview, "against the view without that read")
            if base is None:
                diff = compare(session.document(parent), document, session) if parent else None
                return DiffResult(diff, "against the turn before")
            if (base.session.ref, base.session.agent) == (view.session.ref, view.session.agent):
                return DiffResult(compare(base.document, document, session), "against the mark")
            title = one_line(base.session.title, 30)
            return DiffResult(compare(base.document, document), f"against the mark, in “{title}”")

        return run

    def present(self, result: DiffResult) -> Iterator[Entry]:
        diff, palette = result.diff, self.palette
        self._changes = {}
        set_title(self.entries, "Changes")
        if diff is None:
            set_title(self._maps, "Diff")
            advice = _NO_BASE_IN_A_REPO if self._in_a_repo_view else _NO_BASE
            self._maps.show(lambda *_: [Text(advice, palette.muted)])
            self._maps.border_subtitle = self.entries.border_subtitle = self.entries.empty = ""
            self._maps.styles.height = 3
            return
        turns = f"Turn {diff.a.turn:,} → {diff.b.turn:,}"
        set_title(self._maps, "Repo view" if self._in_a_repo_view else turns, result.base)
        self._show_chart(diff)
        self.entries.border_subtitle = f"{numbers.plural(diff.unchanged, 'part')} unchanged"
        self.entries.empty = "The two are the same."
        if diff.changes:
            yield from map(
                self._change, sorted(diff.changes, key=lambda change: -abs(change.delta))
            )
            yield from (GAP, heading("Net change by kind", "", palette), *self._net(diff))

    def _show_chart(self, diff: Diff) -> None:
        palette = self.palette
        chart = report.chart(diff)
        room = max(self.size.width - 4, 20)
        alerts = (
            Text(one_line(alert.plain_text, 600), palette.warning) for alert in report.alerts(diff)
        )
        lines = [
            Text(report.size_change(diff), palette.strong),
            *document_chart.lines(chart, palette, room),
            self._largest_nets(diff, room),
            *(line for alert in alerts for line in alert.wrap(self.app.console, room)),
        ]
        self._maps.styles.height = len(lines) + 2
        self._maps.show(lambda *_: lines)
        self._maps.border_subtitle = document_chart.legend(chart, palette)

    def _largest_nets(self, diff: Diff, width: int) -> Text:
        palette = self.palette
        nets = (
            Text.assemble(
                palette.swatch(kind),
                (f" {KIND_STYLES[kind].name} ", palette.muted),
                signed_tokens(net, diff.basis_of_kind(kind)),
            )
            for kind, net in sorted(diff.kinds.items(), key=lambda item: -abs(item[1]))
            if net
        )
        return fitting(nets, Text("  "), width)

    def _net(self, diff: Diff) -> Iterator[Entry]:
        palette = self.palette
        for kind, net in diff.kinds.items():
            size = Text(signed_tokens(net, diff.basis_of_kind(kind)), palette.strong)
            yield Entry(
                Text(KIND_STYLES[kind].name), size, Text.assemble("  ", palette.swatch(kind), " ")
            )

    def _change(self, change: Change) -> Entry:
        palette, part = self.palette, change.part
        key = (change.change, part.id)
        self._changes[key] = change
        sign = cell_of(report.SIGNS[change.change], palette)
        return Entry(
            Text(shorten(change.label, max(self.size.width // 2 - 19, 8))),
            Text(signed_tokens(change.delta, change.basis), palette.muted),
            Text.assemble(sign, " ", palette.swatch(change.kind), " "),
            key=key,
            sentence=change.path or "",
            part=part,
        )

    def follow_cursor(self) -> None:
        entry = self.entries.current
        change = self._changes.get(entry.key) if entry else None
        self.navigator.worker.abandon("detail")
        if not (entry and entry.part and change):
            self._text.show((), headed=False)
            self._detail.border_title = self._detail.border_subtitle = ""
            return
        part = entry.part

        def keep(patch: str | None) -> None:
            self._text.is_patch = patch is not None
            self._text.show([replace(part, text=patch or part.text)], headed=False)
            name = shorten(change.label, max(self.size.width // 2 - 8, 8))
            self._detail.border_title = Text(
                name, self.palette.strong + self.palette.kind(part.kind)
            )
            self._detail.border_subtitle = "the lines that differ" if patch else change.change

        if change.change is ChangeKind.CHANGED:
            self.navigator.ask("detail", "Comparing the texts", lambda _: change.patch, keep)
        else:
            keep(None)

    def open_entry(self, entry: Entry) -> None:
        if entry.part and self.result and (diff := self.result.diff):
            holder = diff.b if self._changes[entry.key].after else diff.a
            self.read(holder, entry.part)
