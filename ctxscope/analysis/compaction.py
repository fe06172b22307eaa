"""This module says what past compactions dropped, and what the next one would."""

from dataclasses import dataclass
from statistics import mean

from ctxscope.analysis.directives.history import Directive, DirectiveHistory, PastCompaction
from ctxscope.analysis.matching import PartSearch
from ctxscope.model.compaction import SURVIVING, CompactionPlan, Fate, PartFate
from ctxscope.model.document import Document
from ctxscope.model.enums import Kind
from ctxscope.model.session import Session

_RECENT_TURNS = 20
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
    headroom: int | None
    turns_left: int | None
    """This is an estimate, at the mean growth of recent turns."""
    part_fates: tuple[PartFate, ...]
    at_risk: tuple[Risk, ...]
    summary: int
    """This is an estimate: the size of the session's last summary, or the agent's usual one."""
    clears_results: bool

    @property
    def expected(self) -> int:
        """Estimate the size after the compaction."""
        return self.summary + sum(part_fate.tokens_after for part_fate in self.part_fates)

    @property
    def old_results(self) -> int:
        """Return the tokens of the tool results that would not be kept."""
        going = (fate.part for fate in self.part_fates if fate.fate not in SURVIVING)
        return sum(part.tokens for part in going if part.kind in _RESULT_KINDS)

    def tokens(self, fate: Fate) -> int:
        return sum(part_fate.part.tokens for part_fate in self.part_fates if part_fate.fate is fate)


def forecast(session: Session, document: Document, directive_history: DirectiveHistory) -> Forecast:
    plan = session.compaction_plan(document)
    headroom = None if document.threshold is None else document.threshold - document.total
    return Forecast(
        document=document,
        past=directive_history.compactions,
        headroom=headroom,
        turns_left=_turns_left(session, document.turn, headroom),
        part_fates=plan.part_fates,
        at_risk=_at_risk(directive_history, plan),
        summary=_summary_size(document, plan),
        clears_results=plan.clears_results,
    )


def _at_risk(directive_history: DirectiveHistory, plan: CompactionPlan) -> tuple[Risk, ...]:
    safe = PartSearch([fate.part for fate in plan.part_fates if fate.fate in SURVIVING])
    going = PartSearch([fate.part for fate in plan.part_fates if fate.fate not in SURVIVING])
    return tuple(
        Risk(
            directive=directive,
            returns_on=directive.trigger,
            remedy=_remedy(directive, plan.reloaded_file),
        )
        for directive in directive_history.directives
        if going.holds(directive.key) and not safe.holds(directive.key)
    )


def _remedy(directive: Directive, reloaded_file: str) -> str:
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
