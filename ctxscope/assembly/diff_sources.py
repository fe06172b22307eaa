"""This module opens the two documents that `diff` compares."""

from typing import NamedTuple

from ctxscope.assembly import references
from ctxscope.assembly.open import LAST_TURN, open_unchecked, refuse_unused_flags
from ctxscope.assembly.options import Options
from ctxscope.model.document import Document
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Session


class DocumentPair(NamedTuple):
    a: Document
    b: Document
    session: Session | None
    """This session holds both, if one does."""
    notices: tuple[str, ...] = ()
    short_ref: str = ""
    """Hints name the session of `b` by this."""


def open_pair(a: str | None, b: str | None, options: Options) -> DocumentPair:
    """With no `b`, pair turn `a` with its parent. A bare turn as `b` is in `a`'s source."""
    session, turn, notices = open_unchecked(a, options)
    turn = session.number(turn)
    source, other_turn = references.parse(b)
    is_one_source = source in (None, references.parse(a).source, session.ref)
    second = None if is_one_source else open_unchecked(b, options)
    refuse_unused_flags(options, session, second.session if second else session)
    if second:
        before = session.document(turn)
        after = second.document()
        return DocumentPair(before, after, None, notices, second.session.short_ref)
    if b is None:
        before = session.document(_parent_of(session, turn, notices))
        after = session.document(turn)
    else:
        before = session.document(turn)
        after = session.document(LAST_TURN if other_turn is None else other_turn)
    return DocumentPair(before, after, session, notices, session.short_ref)


def _parent_of(session: Session, turn: int, notices: tuple[str, ...]) -> int:
    if parent := session.turns[turn - 1].parent:
        return parent
    cause = f"no turn leads to turn {turn}, so there is nothing to compare it with"
    if session.is_repo_view:
        cause = " ".join([*notices[:1], "The repo view has no earlier turn"])
    raise CtxscopeError(f"{cause}; name two documents, or a revision with --base")
