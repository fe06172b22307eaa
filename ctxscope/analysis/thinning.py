"""How one directive's share of the document falls from turn to turn."""

from ctxscope.analysis.dilution import Dilution
from ctxscope.analysis.trace import Trace, trace
from ctxscope.model.session import Session


def thinning_of(session: Session, dilution: Dilution) -> Trace | None:
    """The first directive that the user typed, else the first of any, from its turn on."""
    entered = [reading.directive for reading in dilution.readings if reading.directive.turn]
    if not entered:
        return None
    first = min(entered, key=lambda each: (not each.pinned, not each.typed, each.turn))
    branch = session.branch(dilution.document.turn)
    turns = [turn for turn in branch if turn >= (first.turn or 0)]
    return trace(session, dilution.document, first.text, turns)
