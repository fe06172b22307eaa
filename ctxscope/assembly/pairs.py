"""Which two documents a `diff` is about."""

from typing import NamedTuple

from ctxscope.assembly import references
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import open_ref
from ctxscope.model.document import Document
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Session


class Pair(NamedTuple):
    a: Document
    b: Document
    session: Session | None
    """The session that holds both, if one does."""
    notes: tuple[str, ...] = ()


def open_pair(a: str | None, b: str | None, options: Options) -> Pair:
    """With no `b`, turn `a` against its parent. A bare turn as `b` is in `a`'s source."""
    session, turn, notes = open_ref(a, options)
    turn = session.number(turn or -1)
    if b is None:
        parent = session.turns[turn - 1].parent
        if parent is None:
            raise CtxscopeError(
                f"turn {turn} of {session.ref} grew from no other; name two documents to compare"
            )
        return Pair(session.document(parent), session.document(turn), session, notes)
    source, other_turn = references.parse(b)
    if source is None or source in (references.parse(a).source, session.ref):
        other = session.document(-1 if other_turn is None else other_turn)
        return Pair(session.document(turn), other, session, notes)
    second = open_ref(b, options)
    return Pair(session.document(turn), second.session.document(second.turn or -1), None, notes)
