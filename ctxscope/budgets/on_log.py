"""The verdicts on a logged session, up to one of its turns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ctxscope.analysis.trace import trace
from ctxscope.assembly.session import LogSession
from ctxscope.budgets.config import Budget, Measure
from ctxscope.budgets.entries import Entry
from ctxscope.budgets.judging import CONTRIBUTORS_NAMED, judge, judge_presence
from ctxscope.budgets.verdicts import Contributor, Status, Verdict
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis, Fidelity, Kind, WindowSource

_COST_DIGITS = 8


@dataclass(frozen=True, slots=True)
class LogCheck:
    session: LogSession
    last: int
    warnings: list[str]
    """Added to as the check finds them."""

    def verdict(self, entry: Entry) -> Verdict:
        match entry.budget.measure:
            case Measure.PEAK:
                return self._peak(entry)
            case Measure.COST:
                return self._cost(entry)
        return self._presence(entry)

    def _peak(self, entry: Entry) -> Verdict:
        """Models differ in window, so each one's largest turn is judged and the worst kept."""
        sizes = self._sizes_of_kinds(entry.budget) if entry.budget.kinds else self._sizes()
        peaks: dict[str, tuple[int, int]] = {}
        for turn, size in zip(self.session.turns, sizes, strict=False):
            if turn.model not in peaks or size > peaks[turn.model][1]:
                peaks[turn.model] = (turn.turn, size)
        return max(
            (self._turn(entry, *peak) for peak in peaks.values()),
            key=lambda each: (
                list(Status).index(each.status),
                (each.actual or 0) / (each.limit or 1),
            ),
        )

    def _turn(self, entry: Entry, turn: int, size: int) -> Verdict:
        budget, document = entry.budget, self.session.document(turn)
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
        return judge(
            entry,
            size,
            window=document.window,
            basis=Basis.REPORTED if is_reported else document.basis,
            turn=turn,
            largest=tuple(Contributor(kind, tokens, document.basis) for kind, tokens in largest),
        )

    def _sizes(self) -> list[int]:
        """A request that was refused has no usage, and may have been refused for its size."""
        reported = [turn.reported for turn in self.session.turns[: self.last]]
        counts = self.session.counts() if None in reported else []
        return [counts[at] if size is None else size for at, size in enumerate(reported)]

    def _sizes_of_kinds(self, budget: Budget) -> Iterator[int]:
        """In one pass. Of the prompts that a turn holds, all but the newest are history."""
        sizes: Counter[Kind] = Counter()
        held: dict[int, int] = {}
        prompts: dict[int, int] = {}
        for moment in self.session.moments(range(1, self.last + 1)):
            for segment in moment.removed:
                sizes[segment.kind] -= held.pop(id(segment), 0)
                prompts.pop(id(segment), None)
            for segment in moment.added:
                tokens = held[id(segment)] = moment.tokens(segment)
                sizes[segment.kind] += tokens
                if segment.kind is Kind.PROMPT:
                    prompts[id(segment)] = tokens
            kinds, older = sizes.copy(), sizes[Kind.PROMPT] - next(reversed(prompts.values()), 0)
            kinds.update({Kind.PROMPT: -older, Kind.HISTORY: older})
            kinds[Kind.UNSEEN] = moment.size - sizes.total()
            yield sum(tokens for kind, tokens in kinds.items() if budget.counts(kind))

    def _cost(self, entry: Entry) -> Verdict:
        billed = [turn for turn in self.session.turns[: self.last] if turn.reported is not None]
        if not billed:
            raise entry.error("measure", "the log reports no usage, so its cost is not known")
        if unpriced := next((turn for turn in billed if turn.cost is None), None):
            raise entry.error(
                "measure",
                f"the price of {one_line(unpriced.model)} is not known, so neither is the cost; "
                "give it with --price input=DOLLARS,output=DOLLARS",
            )
        if self.session.subagents:
            self.warnings.append("`cost` leaves out subagents, which are sessions of their own")
        cost = round(sum(turn.cost or 0 for turn in billed), _COST_DIGITS)
        return judge(entry, cost, basis=Basis.REPORTED)

    def _presence(self, entry: Entry) -> Verdict:
        document, branch = self.session.document(self.last), self.session.branch(self.last)
        followed = trace(self.session, document, entry.budget.text or "", branch)
        if lost := next((each for each in followed.events if each.event == "lost"), None):
            remark = f"lost at turn {lost.turn}: {lost.cause}"
            return judge_presence(entry, False, turn=lost.turn, remark=remark)
        remark = followed.verdict[0].lower() + followed.verdict[1:]
        return judge_presence(entry, bool(followed.events), remark=remark)
