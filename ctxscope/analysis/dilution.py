"""Where each directive sits in a document, and how much surrounds it."""

from dataclasses import dataclass
from enum import StrEnum

from ctxscope.analysis import prior
from ctxscope.analysis.matching import PartSearch, Placed
from ctxscope.analysis.standing import Directive, Loss, Standing
from ctxscope.model.document import Document
from ctxscope.model.session import Session
from ctxscope.model.vocabulary import WindowSource


class DirectiveState(StrEnum):
    PRESENT = "present"
    LOST = "lost"
    NEVER = "never"


@dataclass(frozen=True, slots=True, kw_only=True)
class Presence:
    """Measurements of a directive's last copy, and beside them the prior."""

    copies: int
    last: Placed
    share: float
    turns_since: int
    index: float | None
    """The lowest over its copies. None for a short document, or a window that is a guess."""

    @property
    def middle(self) -> bool:
        return prior.MIDDLE[0] <= self.last.depth <= prior.MIDDLE[1]

    @property
    def band(self) -> prior.Band | None:
        return None if self.index is None else prior.band(self.index)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    directive: Directive
    presence: Presence | None
    loss: Loss | None
    """Why it is absent, if it was ever there."""

    @property
    def state(self) -> DirectiveState:
        if self.presence:
            return DirectiveState.PRESENT
        return DirectiveState.LOST if self.directive.kind else DirectiveState.NEVER


@dataclass(frozen=True, slots=True, kw_only=True)
class Dilution:
    document: Document
    readings: tuple[Reading, ...]
    """What the user typed or pinned comes first, and in each group the absent ones."""


def measure(session: Session, document: Document, standing: Standing) -> Dilution:
    search, count = PartSearch(document.parts), session.counter(document.turn)
    branch = session.branch(document.turn)
    age = {turn: len(branch) - position for position, turn in enumerate(branch, 1)}
    readings = []
    for directive in standing.directives:
        copies = search.copies(directive.key, count, document.size)
        presence = _presence(copies, document, age) if copies else None
        loss = None if copies else standing.losses.get(directive.key)
        readings.append(Reading(directive=directive, presence=presence, loss=loss))
    return Dilution(document=document, readings=tuple(sorted(readings, key=_order)))


def index_at(document: Document, depth: float) -> float | None:
    if document.window_source is WindowSource.GUESS:
        return None
    return prior.index(depth, document.size, document.window)


def index_range(document: Document) -> tuple[float, float] | None:
    """The lowest and highest index along a document. Both lie on the curve's knots."""
    indexes = (index_at(document, depth) for depth, _ in prior.POSITION)
    known = [index for index in indexes if index is not None]
    return (min(known), max(known)) if known else None


def _presence(copies: list[Placed], document: Document, age: dict[int, int]) -> Presence:
    indexes = [index for copy in copies if (index := index_at(document, copy.depth)) is not None]
    return Presence(
        copies=len(copies),
        last=copies[-1],
        share=copies[-1].tokens / max(document.size, 1),
        turns_since=min(age.get(copy.part.entered, 0) for copy in copies),
        index=min(indexes, default=None),
    )


def _order(reading: Reading) -> tuple[bool, bool]:
    return not reading.directive.is_own, reading.presence is not None
