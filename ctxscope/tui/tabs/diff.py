"""What changed since the parent turn, or since a marked base."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ctxscope.analysis.comparison import Change, Diff, compare
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import figures, phrases
from ctxscope.report.palette import LOOKS
from ctxscope.tui import keys
from ctxscope.tui.charts import diff_chart
from ctxscope.tui.inquiry import Inquiry
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.tabs.rows import heading
from ctxscope.tui.view import TurnView
from ctxscope.tui.widgets.entries import GAP, Entry
from ctxscope.tui.widgets.panel import Panel, entitle
from ctxscope.tui.widgets.patch_view import PatchView

_NO_BASE = "No turn comes before this one. Press m to mark it as the base for another."
_NO_BASE_IN_A_REPO = "Press r to touch a file, or m to mark this view and then edit one."


class Compared(NamedTuple):
    diff: Diff | None
    """None for a turn with no parent, while no base is marked."""
    base: str


class DiffTab(AnalysisTab[Compared]):
    NAME = "Diff"
    HINTS = (keys.MARK, keys.READ, keys.TRACE_IT)

    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__(inquiry)
        self._maps, self._text = Panel(id="maps"), PatchView()
        self._detail = Vertical(self._text, id="detail")
        self._changes: dict[Hashable, Change] = {}

    @property
    def _in_a_repo_view(self) -> bool:
        return self.view is not None and self.view.session.is_repo_view

    def compose(self) -> ComposeResult:
        yield self._maps
        yield Horizontal(self.entries, self._detail)

    def question(self, view: TurnView) -> Hashable:
        return view, self.inquiry.base

    def work(self, view: TurnView) -> Callable[[Session], Compared]:
        base, document = self.inquiry.base, view.document
        parent = view.session.turns[document.turn - 1].parent

        def run(session: Session) -> Compared:
            if base is None and view.cost:
                touched = compare(view.cost.before, document, session)
                return Compared(touched, "against the view without that read")
            if base is None:
                diff = compare(session.document(parent), document, session) if parent else None
                return Compared(diff, "against its parent")
            if (base.session.ref, base.session.agent) == (view.session.ref, view.session.agent):
                return Compared(compare(base.document, document, session), "against the mark")
            title = one_line(base.session.title, 30)
            return Compared(compare(base.document, document), f"against the mark, in “{title}”")

        return run

    def present(self, result: Compared) -> Iterator[Entry]:
        diff, ink = result.diff, self.ink
        self._changes = {}
        entitle(self.entries, "Changes")
        if diff is None:
            entitle(self._maps, "Diff")
            advice = _NO_BASE_IN_A_REPO if self._in_a_repo_view else _NO_BASE
            self._maps.show(lambda *_: [Text(advice, ink.muted)])
            self._maps.border_subtitle = self.entries.border_subtitle = self.entries.empty = ""
            self._maps.styles.height = 3
            return
        turns = f"Turn {diff.a.turn:,} → {diff.b.turn:,}"
        entitle(self._maps, "Repo view" if self._in_a_repo_view else turns, result.base)
        notes = [*diff_chart.notes(diff, ink, self.app.console, self.size.width - 4)]
        self._maps.styles.height = diff_chart.HEIGHT + len(notes) + 2
        self._maps.show(lambda width, _: [*diff_chart.lines(diff, ink, width), *notes])
        self._maps.border_subtitle = diff_chart.legend(ink)
        self.entries.border_subtitle = f"{figures.plural(diff.unchanged, 'part')} unchanged"
        self.entries.empty = "The two documents are the same."
        if diff.changes:
            yield from map(self._change, sorted(diff.changes, key=lambda each: -abs(each.delta)))
            yield from (GAP, heading("Net by kind", "", ink), *self._net(diff))

    def _net(self, diff: Diff) -> Iterator[Entry]:
        ink = self.ink
        for kind, net in diff.kinds.items():
            size = Text(phrases.delta(net, diff.b.basis), ink.strong)
            yield Entry(Text(LOOKS[kind].name), size, Text.assemble("  ", ink.swatch(kind), " "))

    def _change(self, change: Change) -> Entry:
        ink, part = self.ink, change.after or change.before
        assert part
        key = (change.change, part.id)
        self._changes[key] = change
        sign = diff_chart.sign(change.change, ink)
        return Entry(
            Text(figures.shorten(change.label, max(self.size.width // 2 - 19, 8))),
            Text(phrases.delta(change.delta, part.basis), ink.muted),
            Text.assemble(sign, " ", ink.swatch(change.kind), " "),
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
            name = figures.shorten(change.label, max(self.size.width // 2 - 8, 8))
            self._detail.border_title = Text(name, self.ink.strong + self.ink.kind(part.kind))
            self._detail.border_subtitle = "the lines that differ" if patch else change.change

        if change.change == "changed":
            self.navigator.ask("detail", "Comparing the texts", lambda _: change.patch, keep)
        else:
            keep(None)

    def open_entry(self, entry: Entry) -> None:
        if entry.part and self.result and (diff := self.result.diff):
            holder = diff.b if self._changes[entry.key].after else diff.a
            self.read(holder, entry.part)
