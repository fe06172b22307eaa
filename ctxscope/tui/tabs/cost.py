"""The Cost tab opens the bill from kind to file or command, and to the turn that caused it."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.breakdown import breakdown
from ctxscope.model.basis import Basis
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.charts.data import CostTile
from ctxscope.report.commands import cost
from ctxscope.report.shorten import shorten
from ctxscope.tui import keys
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.widgets.entry_list import Entry
from ctxscope.tui.widgets.panel import Panel, set_title

_MOST_ROWS = 200
_BAR_WIDTH = 12
_FIGURES_WIDTH = 46


class _Costs(NamedTuple):
    bill: ItemisedBill
    tiles: Sequence[CostTile]
    prompts: dict[int, str]
    """Each turn maps to the prompt that it was working on."""


class CostTab(AnalysisTab[_Costs]):
    NAME = "Cost"
    HINTS = (keys.FOLD, keys.GO_THERE)

    def __init__(self, tab_state: TabState) -> None:
        super().__init__(tab_state)
        self._savings = Panel(id="savings")
        self.entries.starts_on_a_leaf = False

    def compose(self) -> ComposeResult:
        yield from (self.entries, self._savings)

    def question(self, view: TurnSnapshot) -> Hashable:
        return view.session

    def work(self, view: TurnSnapshot) -> Callable[[Session], _Costs]:
        def costs(session: Session) -> _Costs:
            bill = self.tab_state.bill_of(view.session)
            tiles = cost.named_shares(bill, breakdown(bill), lambda _: {})
            requests = bill.threads[0].requests if tiles else ()
            typed_on = {
                turn: session.activity(turn).prompt or ""
                for turn in {request.prompt for request in requests}
                if 0 < turn <= len(session.turns)
            }
            return _Costs(bill, tiles, {r.turn: typed_on.get(r.prompt, "") for r in requests})

        return costs

    def present(self, result: _Costs) -> Iterator[Entry]:
        bill = result.bill
        total = (
            f"{numbers.dollars(bill.total)} at API prices"
            if bill.total
            else "billed tokens, with no known price"
        )
        set_title(self.entries, "Cost", total if bill.requests else "")
        is_estimated = bill.parts_basis is Basis.ESTIMATED
        self.entries.border_subtitle = (
            f"totals reported, their split {'estimated' if is_estimated else 'counted'}"
        )
        self.entries.empty = "There is no usage, so there is no bill."
        self._savings.display = bool(bill.total)
        set_title(self._savings, "Savings", "estimates that overlap, so do not add them")
        self._savings.show(lambda *_: self._saving_lines(bill))
        return self._entries(result, result.tiles, ())

    def _entries(
        self, costs: _Costs, tiles: Sequence[CostTile], outer: tuple[str, ...]
    ) -> Iterator[Entry]:
        palette = self.palette
        whole = sum(tile.weight for tile in costs.tiles) or 1
        for tile in tiles[:_MOST_ROWS]:
            name, colour = tile.name.text, palette.of(tile.name.colour)
            amount = (
                numbers.dollars(tile.weight)
                if costs.bill.total
                else numbers.rounded(round(tile.weight))
            )
            bar = (
                "━" * math.ceil(max(tile.weight, 0) / (tiles[0].weight or 1) * _BAR_WIDTH)
            ).ljust(_BAR_WIDTH)
            figures = Text.assemble(
                (bar, colour),
                f" {amount:>9}",
                (f" {numbers.share(tile.weight, whole):>6}", palette.muted),
            )
            words = Text(
                shorten(one_line(name, 1000), max(self.size.width - _FIGURES_WIDTH, 12)),
                "" if outer else colour,
            )
            if tile.cause and (prompt := costs.prompts.get(tile.cause.turn)):
                words.append(f"  ❯ {one_line(prompt)}", palette.muted)
            key = (*outer, name)
            yield Entry(
                words,
                figures,
                Text("" if tile.inside else "  "),
                key=key,
                inside=[*self._entries(costs, tile.inside, key)],
                turn=tile.cause.turn if tile.cause else None,
            )
        if rest := tiles[_MOST_ROWS:]:
            yield Entry(Text(f"  {len(rest):,} smaller ones", palette.muted))

    def _saving_lines(self, bill: ItemisedBill) -> Iterator[Text]:
        palette = self.palette
        if not (savings := cost.large_savings(bill)):
            yield Text(cost.NO_SAVING, palette.muted)
        for saving in savings:
            share = numbers.share(saving.likely, bill.total)
            yield Text.assemble(
                (f"~{numbers.dollars(saving.likely)}".rjust(9), palette.good),
                (f" {share:>6}", palette.muted),
                f"  if you had {cost.change_in_words(saving.change)}",
            )

    def open_entry(self, entry: Entry) -> None:
        if entry.turn:
            path = entry.key[-2] if isinstance(entry.key, tuple) else None
            self.post_message(self.PartWanted(entry.turn, path))
        else:
            self.notify("Every request pays for this, so no one turn caused it")
