"""This module measures where each directive sits in a document, and how much surrounds it."""

from dataclasses import dataclass
from enum import StrEnum

from ctxscope.analysis import dilution_index
from ctxscope.analysis.directives.history import Directive, DirectiveHistory, Loss
from ctxscope.analysis.matching import Occurrence, PartSearch
from ctxscope.analysis.trace.follow import Trace, trace
from ctxscope.model.document import Document
from ctxscope.model.enums import WindowSource
from ctxscope.model.session import Session


class DirectiveState(StrEnum):
    PRESENT = "present"
    LOST = "lost"
    NEVER = "never"


@dataclass(frozen=True, slots=True, kw_only=True)
class Presence:
    """This measures a directive's last copy, and gives its dilution index."""

    copies: int
    last: Occurrence
    share: float
    turns_since: int
    index: float | None
    """This is its copies' lowest index. It is None for a short document or a guessed window."""

    @property
    def middle(self) -> bool:
        return dilution_index.MIDDLE[0] <= self.last.depth <= dilution_index.MIDDLE[1]

    @property
    def band(self) -> dilution_index.Band | None:
        return None if self.index is None else dilution_index.band(self.index)


@dataclass(frozen=True, slots=True, kw_only=True)
class DirectiveStatus:
    directive: Directive
    presence: Presence | None
    loss: Loss | None
    """This says why it is absent, if it was ever there."""

    @property
    def state(self) -> DirectiveState:
        if self.presence:
            return DirectiveState.PRESENT
        return DirectiveState.LOST if self.directive.kind else DirectiveState.NEVER


@dataclass(frozen=True, slots=True, kw_only=True)
class Dilution:
    document: Document
    statuses: tuple[DirectiveStatus, ...]
    """What the user typed or pinned comes first, and in each group the absent ones."""


def measure_dilution(
    session: Session, document: Document, directive_history: DirectiveHistory
) -> Dilution:
    search = PartSearch(document.parts)
    count = session.counter(document.turn)
    branch = session.branch(document.turn)
    age = {turn: len(branch) - position for position, turn in enumerate(branch, 1)}
    statuses = []
    for directive in directive_history.directives:
        copies = search.copies(directive.key, count, document.size)
        presence = _presence(copies, document, age) if copies else None
        loss = None if copies else directive_history.losses.get(directive.key)
        statuses.append(DirectiveStatus(directive=directive, presence=presence, loss=loss))
    return Dilution(document=document, statuses=tuple(sorted(statuses, key=_order)))


def index_at(document: Document, depth: float) -> float | None:
    if document.window_source is WindowSource.GUESS:
        return None
    return dilution_index.index(depth, document.size, document.window)


def index_range(document: Document) -> tuple[float, float] | None:
    """Return the lowest and highest index along a document. Both lie on the curve's knots."""
    indexes = (index_at(document, depth) for depth, _ in dilution_index.POSITION)
    known = [index for index in indexes if index is not None]
    return (min(known), max(known)) if known else None


def _presence(copies: list[Occurrence], document: Document, age: dict[int, int]) -> Presence:
    indexes = [index for copy in copies if (index := index_at(document, copy.depth)) is not None]
    return Presence(
        copies=len(copies),
        last=copies[-1],
        share=copies[-1].tokens / max(document.size, 1),
        turns_since=min(age.get(copy.part.entered, 0) for copy in copies),
        index=min(indexes, default=None),
    )


def _order(status: DirectiveStatus) -> tuple[bool, bool]:
    return not status.directive.is_own, status.presence is not None


def share_history(session: Session, dilution: Dilution) -> Trace | None:
    """Trace the first directive that the user typed, or else the first of any, from its turn on."""
    entered = [status.directive for status in dilution.statuses if status.directive.turn]
    if not entered:
        return None
    first = min(
        entered, key=lambda directive: (not directive.pinned, not directive.typed, directive.turn)
    )
    branch = session.branch(dilution.document.turn)
    turns = [turn for turn in branch if turn >= (first.turn or 0)]
    return trace(session, dilution.document, first.text, turns)
