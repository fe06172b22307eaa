"""This module prices a session's turns, and adds up what its subagents cost."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ctxscope.agents import registry
from ctxscope.agents.base import Log, SubagentLog
from ctxscope.agents.folder_memo import unchanging_folders
from ctxscope.assembly.options import Options
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Bill, Subagent
from ctxscope.model.text import one_line
from ctxscope.model.turn import Turn
from ctxscope.model.usage import Prices, Usage
from ctxscope.tokens import pricing

DEEPEST_SUBAGENT = 8


class Biller:
    """Prices come from the catalog, or else from the log's own figures, or else from its agent."""

    def __init__(self, log: Log, options: Options, ancestors: tuple[str, ...] = ()) -> None:
        self._log = log
        self._options = options
        self._ancestors = ancestors
        self._subagents: dict[tuple[str, object], tuple[Subagent, Bill]] = {}

    def usage(self, turn: Turn) -> Sequence[Usage]:
        passes = self._log.usage(turn.turn)
        model = self._options.model
        return [replace(usage, model=model) for usage in passes] if model else passes

    def prices(self, usage: Usage, turn: Turn) -> Prices | None:
        return pricing.prices(usage, turn.time, self._options.prices, self._unlisted_prices)

    def priced(self, turn: Turn) -> Turn:
        costs = [
            prices.cost(usage) if (prices := self.prices(usage, turn)) else None
            for usage in self.usage(turn)
        ]
        is_known = bool(costs) and None not in costs
        return replace(turn, cost=sum(filter(None, costs), 0.0)) if is_known else turn

    def bill(self, priced_turns: Sequence[Turn]) -> Bill:
        with unchanging_folders():
            children = [
                self._subagent(child)
                for child in self._log.subagents()
                if child.ref not in self._ancestors and len(self._ancestors) < DEEPEST_SUBAGENT
            ]
            summaries = list(map(self._subagent, self._log.summary_requests()))
        own = _total(turn.cost for turn in priced_turns)
        unpriced = Counter(t.model for t in priced_turns if t.reported and t.cost is None)
        warnings: list[str] = []
        for _, bill in (*children, *summaries):
            unpriced.update(bill.unpriced)
            warnings += bill.warnings
        return Bill(
            own=own,
            total=_total([own, *(bill.total for _, bill in (*children, *summaries))]),
            subagents=tuple(subagent for subagent, _ in children),
            unpriced=unpriced,
            warnings=tuple(warnings),
        )

    def _unlisted_prices(self, usage: Usage) -> Prices | None:
        return self._log.logged_prices(usage.model) or registry.unlisted_prices(usage)

    def _subagent(self, child: SubagentLog) -> tuple[Subagent, Bill]:
        """A live view asks again at each new turn, when most subagents have long finished."""
        key = (child.ref, child.stamp)
        if key not in self._subagents:
            self._subagents[key] = self._read_subagent(child)
        return self._subagents[key]

    def _read_subagent(self, child: SubagentLog) -> tuple[Subagent, Bill]:
        try:
            log = child.open()
            biller = Biller(log, self._options, (*self._ancestors, child.ref))
            turns = [biller.priced(turn) for turn in log.turns]
            bill = biller.bill(turns)
        except CtxscopeError as error:
            lacking = Bill(warnings=(f"the cost leaves out a subagent: {error}",))
            return Subagent(child.ref, child.label), lacking
        peak = max(filter(None, (turn.reported for turn in turns)), default=None)
        started = turns[0].time if turns else None
        return Subagent(child.ref, child.label, len(turns), peak, bill.total, started), bill


def unpriced_warnings(unpriced: Mapping[str, int]) -> list[str]:
    return [
        f"costs leave out {turns:,} {'turn' if turns == 1 else 'turns'} of {one_line(model)}, "
        f"whose price is not known; give it with --price {one_line(model)}:input=N,output=N"
        for model, turns in sorted(unpriced.items())
    ]


def _total(costs: Iterable[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return sum(known) if known else None
