"""The top two lines: which session and turn, how full, and how sure the figures are."""

import time
from collections.abc import Iterator

from rich.text import Text

from ctxscope.model.document import Document
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis, Fidelity
from ctxscope.report import figures, wording
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.view import TurnView
from ctxscope.tui.widgets.canvas import Canvas, fitting, spread
from ctxscope.tui.worker import Status

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_UNNOTICED_SECONDS = 0.15


class Masthead(Canvas):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self._status: Status | None = None
        self._live = False

    def on_mount(self) -> None:
        self.set_interval(0.1, self._tick)

    def _tick(self) -> None:
        status = self._navigator.worker.status
        if status and time.monotonic() - status.since < _UNNOTICED_SECONDS:
            status = None
        if status or self._status or self._live != self._navigator.live:
            self._status, self._live = status, self._navigator.live
            self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Text]:
        view = self._navigator.view
        yield spread(
            self._caption(view, width), self._usage(view, width) if view else Text(), width
        )
        if self._status and self._navigator.worker.status:
            yield self._progress(self._status)
        elif view:
            alerts = self._alerts(view)
            facts = fitting(self._facts(view), Text(" · ", self.ink.muted), width - len(alerts) - 2)
            yield spread(facts, alerts, width)

    def _caption(self, view: TurnView | None, width: int) -> Text:
        ink = self.ink
        name = Text.assemble(("ctxscope", ink.accent), "  ")
        if self._navigator.has_parent:
            name.append("subagent › ", ink.muted)
        if session := self._navigator.overview:
            name.append(one_line(session.title), ink.strong)
        return name

    def _usage(self, view: TurnView, width: int) -> Text:
        ink, document = self.ink, view.document
        turn = Text.assemble(
            ("turn ", ink.muted),
            (f"{document.turn:,}", ink.strong),
            (f"/{len(view.session.turns):,}  ", ink.muted),
        )
        return Text.assemble(
            "" if view.session.is_repo_view else turn,
            (figures.tokens(document.total, wording.total_basis(document)), ink.strong),
            (f" / {figures.rounded(document.window)} ", ink.muted),
            self._gauge(document, width // 9),
            (f" {document.total / document.window:.0%}", ink.strong),
        )

    def _gauge(self, document: Document, width: int) -> Text:
        """The window, with a notch where compaction begins."""
        ink, gauge = self.ink, Text()
        filled = max(round(document.total / document.window * width), 1)
        limit = (document.threshold or document.window) / document.window * width
        for cell in range(width):
            if cell < filled:
                gauge.append("━", ink.heat((cell + 1) / limit))
            elif document.threshold and cell == min(int(limit), width - 1):
                gauge.append("┃", ink.muted)
            else:
                gauge.append("━" if ink.coloured else "┄", ink.faint)
        return gauge

    def _facts(self, view: TurnView) -> Iterator[Text]:
        """Most important first, since a narrow terminal shows only some."""
        ink, document = self.ink, view.document
        marks = {Fidelity.VERIFIED: ("✓ ", ink.good), Fidelity.PARTIAL: ("", ink.warning)}
        mark, style = marks.get(document.fidelity, ("", ink.muted))
        yield Text(mark + document.fidelity, style)
        yield Text(one_line(document.model, 32))
        parts = "~estimated" if document.basis is Basis.ESTIMATED else "counted"
        if wording.total_basis(document) is Basis.ESTIMATED and document.basis is Basis.COUNTED:
            parts = "counted, some ~estimated"
        reported = "total reported, parts" if document.reported is not None else "tokens"
        yield Text(f"{reported} {parts}", ink.muted)
        yield Text(one_line(document.agent), ink.muted)

    def _alerts(self, view: TurnView) -> Text:
        ink, alerts = self.ink, []
        if self._navigator.live:
            alerts.append(Text("● following" if self._navigator.on_newest else "● live", ink.good))
        if view.warnings:
            alerts.append(Text(f"{figures.plural(len(view.warnings), 'warning')} (i)", ink.warning))
        return Text("  ").join(alerts)

    def _progress(self, status: Status) -> Text:
        frame = _SPINNER[int(time.monotonic() * 10) % len(_SPINNER)]
        line = Text.assemble((frame, self.ink.accent), f" {one_line(status.task)} ")
        if status.total:
            fraction = status.done / status.total
            line.append(figures.bar(fraction, 20), self.ink.accent + self.ink.band)
            line.append(f" {fraction:.0%}", self.ink.muted)
        return line
