"""The header says which session and turn are shown, how full it is, and what is missing."""

import time
from collections.abc import Iterator

from rich.text import Text

from ctxscope.model.basis import Basis
from ctxscope.model.document import Document
from ctxscope.model.enums import Fidelity
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.widgets.canvas import Canvas, fitting, spread
from ctxscope.tui.worker import JobStatus

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_UNNOTICED_SECONDS = 0.15


class Header(Canvas):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self._status: JobStatus | None = None
        self._live = False

    def on_mount(self) -> None:
        self.set_interval(0.1, self._tick)

    def _tick(self) -> None:
        status = self._navigator.worker.status
        if status and time.monotonic() - status.since < _UNNOTICED_SECONDS:
            status = None
        if status or self._status or self._live != self._navigator.live:
            self._status = status
            self._live = self._navigator.live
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
            facts = fitting(
                self._facts(view), Text(" · ", self.palette.muted), width - len(alerts) - 2
            )
            yield spread(facts, alerts, width)

    def _caption(self, view: TurnSnapshot | None, width: int) -> Text:
        palette = self.palette
        name = Text.assemble(("ctxscope", palette.accent), "  ")
        if self._navigator.has_parent:
            name.append("subagent › ", palette.muted)
        if session := self._navigator.session_snapshot:
            name.append(one_line(session.title), palette.strong)
        return name

    def _usage(self, view: TurnSnapshot, width: int) -> Text:
        palette, document = self.palette, view.document
        turn = Text.assemble(
            ("turn ", palette.muted),
            (f"{document.turn:,}", palette.strong),
            (f"/{len(view.session.turns):,}  ", palette.muted),
        )
        return Text.assemble(
            "" if view.session.is_repo_view else turn,
            (numbers.tokens(document.total, document.total_basis), palette.strong),
            (f" / {numbers.rounded(document.window)} ", palette.muted),
            self._gauge(document, width // 9),
            (f" {document.total / document.window:.0%}", palette.strong),
        )

    def _gauge(self, document: Document, width: int) -> Text:
        """Draw the window, with a notch where compaction begins."""
        palette = self.palette
        gauge = Text()
        filled = max(round(document.total / document.window * width), 1)
        limit = (document.threshold or document.window) / document.window * width
        for cell in range(width):
            if cell < filled:
                gauge.append("━", palette.heat((cell + 1) / limit))
            elif document.threshold and cell == min(int(limit), width - 1):
                gauge.append("┃", palette.muted)
            else:
                gauge.append("━" if palette.coloured else "┄", palette.faint)
        return gauge

    def _facts(self, view: TurnSnapshot) -> Iterator[Text]:
        """Yield the most important first, since a narrow terminal shows only some."""
        palette, document = self.palette, view.document
        styles = {Fidelity.VERIFIED: palette.good, Fidelity.PARTIAL: palette.warning}
        completeness = wording.completeness(document).removesuffix(".")
        yield Text(completeness, styles.get(document.fidelity, palette.muted))
        yield Text(one_line(document.model, 32))
        if document.parts_basis is Basis.ESTIMATED:
            yield Text("~ marks an estimate", palette.muted)
        yield Text(one_line(document.agent), palette.muted)

    def _alerts(self, view: TurnSnapshot) -> Text:
        palette = self.palette
        alerts = []
        if self._navigator.live:
            alerts.append(
                Text("● following" if self._navigator.on_newest else "● live", palette.good)
            )
        if view.warnings:
            alerts.append(
                Text(f"{numbers.plural(len(view.warnings), 'warning')} (i)", palette.warning)
            )
        return Text("  ").join(alerts)

    def _progress(self, status: JobStatus) -> Text:
        frame = _SPINNER[int(time.monotonic() * 10) % len(_SPINNER)]
        line = Text.assemble((frame, self.palette.accent), f" {one_line(status.task)} ")
        if status.total:
            fraction = status.done / status.total
            line.append(numbers.bar(fraction, 20), self.palette.accent + self.palette.band)
            line.append(f" {fraction:.0%}", self.palette.muted)
        return line
