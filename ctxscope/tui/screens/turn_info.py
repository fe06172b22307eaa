"""This dialog shows everything that is known about a turn, with its warnings in full."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ctxscope.model.basis import Basis
from ctxscope.model.text import one_line, printable
from ctxscope.report import numbers, wording
from ctxscope.tui.screens.info_dialog import InfoDialog
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.theme import Palette


class TurnInfo(InfoDialog):
    def __init__(self, view: TurnSnapshot, notices: Sequence[str]) -> None:
        super().__init__(f"Turn {view.document.turn:,} of {len(view.session.turns):,}")
        self._view = view
        self._notices = notices

    def contents(self, palette: Palette) -> RenderableType:
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for warning in self._view.warnings:
            table.add_row(Text("Warning", palette.warning), Text(printable(warning)))
        for name, words in [*_facts(self._view), *(("Notice", notice) for notice in self._notices)]:
            if words:
                table.add_row(Text(name, palette.muted), Text(printable(words)))
        return table


def _facts(view: TurnSnapshot) -> Iterator[tuple[str, str | None]]:
    document = view.document
    turn = view.session.turns[view.document.turn - 1]
    yield "Session", view.session.title
    yield "Source", document.source
    yield "Model", f"{document.model}, in {document.agent}"
    yield "Sent", f"{turn.time.astimezone():%Y-%m-%d %H:%M:%S %Z}" if turn.time else None
    yield "Fidelity", f"{document.fidelity.capitalize()}. {wording.completeness(document)}"
    yield "Total", wording.occupancy(document)
    counted = numbers.tokens(document.counted, document.parts_basis)
    yield "Parts", f"{counted} tokens. {wording.how_counted(document)}"
    yield "Tokenizer", document.tokenizer if document.basis is Basis.COUNTED else "a stand-in"
    yield "Window", f"{document.window:,}, {wording.WINDOW_SOURCES[document.window_source]}"
    yield "Room", wording.room_left(document)
    usage = {"read from": turn.cache_read, "written to": turn.cache_write}
    yield "Cache", ", ".join(f"{n:,} {how} it" for how, n in usage.items() if n is not None)
    yield "Reply", None if turn.output is None else f"{turn.output:,} tokens, reported"
    yield "Cost", None if turn.cost is None else f"{numbers.dollars(turn.cost)} at API prices"
    yield "Prompt", one_line(view.activity.prompt or "", 1000)
    yield "Action", one_line(view.activity.action, 1000)
