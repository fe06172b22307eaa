"""This module says what past compactions dropped, and what the next one would."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mean

from ctxscope.analysis.cost.payback import Payback, payback
from ctxscope.analysis.history import BranchHistory, Directive, Loss, PastCompaction, beyond_rules
from ctxscope.analysis.matching import PartSearch, key_of
from ctxscope.analysis.prompts.carry import is_carried_text
from ctxscope.analysis.prompts.states import PromptState, PromptStatus, best_first
from ctxscope.model.compaction import SURVIVING, CompactionPlan, Fate, PartFate
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import Kind
from ctxscope.model.session import Session

_RECENT_TURNS = 20
_MARGIN = 0.3
"""Some unseen text may leave, and the next request holds whatever the agent read just before."""
_RESULT_KINDS = (Kind.FILES, Kind.TOOL_OUTPUT)


@dataclass(frozen=True, slots=True, kw_only=True)
class Risk:
    """This directive has no copy in anything that is kept or reloaded."""

    directive: Directive
    returns_on: str | None
    """Touching these paths would bring it back."""
    remedy: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Forecast:
    document: Document
    past: tuple[PastCompaction, ...]
    prompts: tuple[PromptStatus, ...]
    lost_rules: tuple[Loss, ...]
    """The document holds no copy of these now."""
    lost_prompts: tuple[PromptStatus, ...]
    """The document lacks more of these than a lost rule. The likeliest to matter is first."""
    only_in_summary: tuple[PromptStatus, ...]
    """What is left of these stands only in the summary, which the next one will replace."""
    exposed_prompts: int
    """This many messages are still there themselves, and the next summary would replace them."""
    reloaded_file: str
    headroom: int | None
    turns_left: int | None
    """This is an estimate, at the mean growth of recent turns."""
    part_fates: tuple[PartFate, ...]
    at_risk: tuple[Risk, ...]
    summary: int
    """This is an estimate: the size of the session's last summary, or the agent's usual one."""
    clears_results: bool
    payback: Payback | None = None

    @property
    def expected(self) -> int:
        """Estimate the size after the compaction."""
        return self.summary + sum(part_fate.tokens_after for part_fate in self.part_fates)

    @property
    def expected_range(self) -> tuple[int, int]:
        """Allow for the summary and for files that may come back, and hold each past size."""
        maybe = [item for item in self.part_fates if item.fate is Fate.MAYBE]
        sure = self.expected - sum(item.tokens_after for item in maybe)
        low = int(sure * (1 - _MARGIN)) - self.summary // 2
        high = int(self.expected * (1 + _MARGIN)) + self.summary
        sizes = [low, high, *(past.after for past in self.past)]
        return min(sizes), max(sizes)

    @property
    def old_results(self) -> int:
        """Return the tokens of the tool results that would not be kept."""
        going = (fate.part for fate in self.part_fates if fate.fate not in SURVIVING)
        return sum(part.tokens for part in going if part.kind in _RESULT_KINDS)

    def tokens(self, fate: Fate) -> int:
        return sum(part_fate.part.tokens for part_fate in self.part_fates if part_fate.fate is fate)


def forecast(session: Session, document: Document, history: BranchHistory) -> Forecast:
    plan = session.compaction_plan(document)
    headroom = None if document.threshold is None else document.threshold - document.total
    losses = (history.losses.get(directive.key) for directive in history.directives)
    lost = [loss for loss in losses if loss and loss.directive.key in history.absent]
    going = [item.part for item in plan.part_fates if item.fate not in SURVIVING]
    result = Forecast(
        document=document,
        prompts=history.prompts,
        lost_rules=tuple(lost),
        lost_prompts=tuple(beyond_rules([s for s in history.prompts if not s.is_whole], lost)),
        only_in_summary=_only_in_summary(history, document, going),
        exposed_prompts=sum(part.typed for part in going),
        reloaded_file=plan.reloaded_file,
        past=history.compactions,
        headroom=headroom,
        turns_left=_turns_left(session, document.turn, headroom),
        part_fates=plan.part_fates,
        at_risk=_at_risk(history, plan),
        summary=_summary_size(document, plan),
        clears_results=plan.clears_results,
    )
    if not going or document.compacted_since:
        return result
    return replace(result, payback=payback(session, document, result.expected, result.summary))


def _only_in_summary(
    history: BranchHistory, document: Document, going: Sequence[Part]
) -> tuple[PromptStatus, ...]:
    """The hook will carry again whatever it carries now."""
    if not any(part.kind is Kind.SUMMARY for part in going):
        return ()
    carried = PartSearch([part for part in document.parts if is_carried_text(part)])
    held = (s for s in history.prompts if s.state in (PromptState.QUOTED, PromptState.PARTLY))
    return tuple(best_first(s for s in held if not carried.holds(key_of(s.prompt.text))))


def _at_risk(history: BranchHistory, plan: CompactionPlan) -> tuple[Risk, ...]:
    safe = PartSearch([fate.part for fate in plan.part_fates if fate.fate in SURVIVING])
    going = PartSearch([fate.part for fate in plan.part_fates if fate.fate not in SURVIVING])
    # A hook that has run again after one compaction will do so after the next.
    returning = (p.part for p in plan.part_fates if history.compactions and is_carried_text(p.part))
    carried = PartSearch(list(returning))
    return tuple(
        Risk(
            directive=directive,
            returns_on=directive.trigger,
            remedy=_remedy(directive, plan.reloaded_file),
        )
        for directive in history.directives
        if going.holds(directive.key) and not safe.holds(directive.key)
        if not carried.holds(directive.key) and not (directive.from_hook and history.compactions)
    )


def _remedy(directive: Directive, reloaded_file: str) -> str:
    if directive.from_hook:
        return f"have the hook run after a compaction too, or add it to {reloaded_file}"
    if directive.trigger:
        return f"move it to the project's {reloaded_file} if it must hold before a path is touched"
    return f"add it to the project's {reloaded_file}"


def _summary_size(document: Document, plan: CompactionPlan) -> int:
    """A summary is not longer than what it replaces."""
    replaced = sum(fate.part.tokens for fate in plan.part_fates if fate.fate not in SURVIVING)
    summaries = [part for part in document.parts if part.kind is Kind.SUMMARY]
    if summaries and not any(part.text for part in summaries):
        return plan.usual_summary  # The last one is encrypted, so its own size is not known.
    return min(sum(part.tokens for part in summaries) or plan.usual_summary, replaced)


def _turns_left(session: Session, turn: int, headroom: int | None) -> int | None:
    if headroom is None:
        return None
    turns = session.turns
    growths = [
        recent.reported - before
        for recent in (turns[number - 1] for number in session.branch(turn)[-_RECENT_TURNS:])
        if recent.reported and recent.parent and not recent.compacted
        if (before := turns[recent.parent - 1].reported)
    ]
    pace = mean(growths) if growths else 0
    return max(int(headroom / pace), 0) if pace > 0 else None
