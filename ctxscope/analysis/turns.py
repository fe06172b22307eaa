"""This module lists a session's turns, each with what it added and what happened on it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ctxscope.model.session import Progress, Session
from ctxscope.model.turn import Activity, Turn


class TurnSummary(NamedTuple):
    turn: Turn
    activity: Activity
    growth: int | None
    """This is the change in reported size since its parent."""
    spent: float | None
    """This is the session's cost up to and including this turn."""
    counted: int | None


def summarise_turns(
    session: Session, counts: Sequence[int] | None, wanted: str | None, progress: Progress
) -> list[TurnSummary]:
    """List every turn, or those whose prompt or action holds `wanted`, in any case and spacing."""
    turns = session.turns
    rows = []
    key = _plain(wanted or "")
    spent = None
    for turn in turns:
        progress("Reading turns", turn.turn, len(turns))
        spent = spent if turn.cost is None else (spent or 0) + turn.cost
        activity = session.activity(turn.turn)
        if key and key not in _plain(f"{activity.prompt or ''}\0{activity.action}"):
            continue
        before = turns[turn.parent - 1].reported if turn.parent else None
        rows.append(
            TurnSummary(
                turn=turn,
                activity=activity,
                growth=turn.reported - before if turn.reported and before else None,
                spent=spent,
                counted=counts[turn.turn - 1] if counts else None,
            )
        )
    return rows


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


class PromptSummary(NamedTuple):
    """This holds a prompt's turn, and those that follow it until the next prompt."""

    turns: Sequence[TurnSummary]

    @property
    def cost(self) -> float | None:
        costs = [each.turn.cost for each in self.turns if each.turn.cost is not None]
        return sum(costs) if costs else None


def by_prompt(summaries: Sequence[TurnSummary]) -> list[PromptSummary]:
    starts = [at for at, each in enumerate(summaries) if not at or each.activity.prompt is not None]
    return [PromptSummary(summaries[first:end]) for first, end in pairwise([*starts, None])]
