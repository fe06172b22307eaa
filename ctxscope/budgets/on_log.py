"""This module judges budgets on a logged session, up to one of its turns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ctxscope.analysis.trace.follow import EventKind, trace
from ctxscope.assembly.session import LogSession
from ctxscope.budgets.budget import CONTRIBUTORS_NAMED, BudgetEntry, judge, judge_presence
from ctxscope.budgets.verdicts import Contributor, Status, Verdict
from ctxscope.config.keys import Budget, Measure
from ctxscope.model.basis import Basis, basis_of, combine
from ctxscope.model.enums import Fidelity, WindowSource
from ctxscope.model.session import Bill, Subagent
from ctxscope.model.text import one_line

_COST_DIGITS = 8


@dataclass(frozen=True, slots=True)
class LogCheck:
    session: LogSession
    last: int
    warnings: list[str]
    """The check adds to these as it goes."""

    def verdict(self, entry: BudgetEntry) -> Verdict:
        match entry.budget.measure:
            case Measure.PEAK:
                return self._peak(entry)
            case Measure.COST:
                return self._cost(entry)
        return self._presence(entry)

    def _peak(self, entry: BudgetEntry) -> Verdict:
        """Models differ in window, so each one's largest turn is judged and the worst kept."""
        sizes = self._sizes_of_kinds(entry.budget) if entry.budget.kinds else self._sizes()
        peaks: dict[str, tuple[int, int]] = {}
        for turn, size in zip(self.session.turns, sizes, strict=False):
            if turn.model not in peaks or size > peaks[turn.model][1]:
                peaks[turn.model] = (turn.turn, size)
        return max(
            (self._turn(entry, *peak) for peak in peaks.values()),
            key=lambda verdict: (
                list(Status).index(verdict.status),
                (verdict.actual or 0) / (verdict.limit or 1),
            ),
        )

    def _turn(self, entry: BudgetEntry, turn: int, size: int) -> Verdict:
        budget = entry.budget
        document = self.session.document(turn)
        is_share = any(limit and limit.is_percent for limit in (budget.max, budget.warn))
        if is_share and document.window_source is WindowSource.GUESS:
            problem = f"the window of {one_line(document.model)} is not known; give --window"
            raise entry.error("max", problem)
        is_reported = document.reported is not None and not budget.kinds
        if not is_reported:
            self.warnings.extend(self.session.tokenizer(turn).caveats)
        if budget.kinds and document.fidelity is Fidelity.PARTIAL:
            self.warnings.append("the log lacks some of what was sent, which `kinds` cannot see")
        kinds = Counter({kind: n for kind, n in document.kinds.items() if budget.counts(kind)})
        largest = kinds.most_common(CONTRIBUTORS_NAMED)
        parts = (part for part in document.parts if budget.counts(part.kind))
        return judge(
            entry,
            size,
            window=document.window,
            basis=Basis.REPORTED if is_reported else combine(document.basis, basis_of(parts)),
            turn=turn,
            largest=tuple(
                Contributor(kind, tokens, combine(document.basis, document.basis_of_kind(kind)))
                for kind, tokens in largest
            ),
        )

    def _sizes(self) -> list[int]:
        """A request that was refused has no usage, and may have been refused for its size."""
        reported = [turn.reported for turn in self.session.turns[: self.last]]
        if None not in reported:
            return list(filter(None, reported))
        deltas = self.session.iter_deltas(range(1, self.last + 1))
        return [delta.turn.reported or delta.size for delta in deltas]

    def _sizes_of_kinds(self, budget: Budget) -> Iterator[int]:
        for delta in self.session.iter_deltas(range(1, self.last + 1)):
            yield sum(tokens for kind, tokens in delta.kinds().items() if budget.counts(kind))

    def _cost(self, entry: BudgetEntry) -> Verdict:
        billed = [turn for turn in self.session.turns[: self.last] if turn.reported is not None]
        if not billed:
            raise entry.error("measure", "the log reports no usage, so its cost is not known")
        bill = self.session.bill
        unpriced = [turn.model for turn in billed if turn.cost is None]
        subagents = self._subagents_so_far(bill) if entry.budget.subagents else []
        if subagents:
            own_models = {turn.model for turn in self.session.turns[self.last :]}
            unpriced += (model for model in bill.unpriced if model not in own_models)
            if bill.warnings:
                raise entry.error("subagents", bill.warnings[0])
        if unpriced:
            raise entry.error(
                "measure",
                f"the price of {one_line(unpriced[0])} is not known, so neither is the cost; "
                f"give it with --price {one_line(unpriced[0])}:input=N,output=N",
            )
        if bill.subagents and not entry.budget.subagents:
            self.warnings.append("`cost` leaves out subagents, unless it sets `subagents = true`")
        cost = sum(turn.cost or 0 for turn in billed) + sum(child.cost or 0 for child in subagents)
        return judge(entry, round(cost, _COST_DIGITS), basis=Basis.REPORTED)

    def _subagents_so_far(self, bill: Bill) -> list[Subagent]:
        """List those that began before the turn after the last one that is checked."""
        end = next((turn.time for turn in self.session.turns[self.last :]), None)
        return [
            child
            for child in bill.subagents
            if not (end and child.started and child.started >= end)
        ]

    def _presence(self, entry: BudgetEntry) -> Verdict:
        last = self.last
        if self.session.document(last).compacted_since:
            self.session.include_pending_turn()
            last += 1
        document = self.session.document(last)
        branch = self.session.branch(last)
        followed = trace(self.session, document, entry.budget.text or "", branch)
        if lost := next(
            (event for event in followed.events if event.event is EventKind.LOST), None
        ):
            remark = f"lost at turn {lost.turn}: {lost.cause}"
            return judge_presence(entry, False, turn=lost.turn, remark=remark)
        if followed.events:
            remark = f"in the context since turn {followed.events[-1].turn}"
        elif document.missing:
            remark = "not in the recorded part of the context"
        else:
            remark = "never in the context"
        return judge_presence(entry, bool(followed.events), remark=remark)
