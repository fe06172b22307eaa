"""Which two documents a `diff` is about."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ctxscope.assembly import references
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo_view import RepoView, open_repo
from ctxscope.assembly.sources import open_any, refuse_unused_flags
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
    session, turn, notes = open_any(a, options)
    turn = session.number(turn or -1)
    source, other_turn = references.parse(b)
    is_one_source = source in (None, references.parse(a).source, session.ref)
    second = None if is_one_source else open_any(b, options)
    refuse_unused_flags(options, session, second.session if second else session)
    if b is None:
        parent = session.turns[turn - 1].parent
        if parent is None:
            cause = f"turn {turn} of {session.ref} grew from no other"
            if isinstance(session, RepoView):
                cause = " ".join([*notes[:1], "The repo view has no earlier turn"])
            raise CtxscopeError(f"{cause}; name two documents, or a revision with --base")
        return Pair(session.document(parent), session.document(turn), session, notes)
    if second is None:
        other = session.document(-1 if other_turn is None else other_turn)
        return Pair(session.document(turn), other, session, notes)
    return Pair(session.document(turn), second.session.document(second.turn or -1), None, notes)


def open_edit(directory: str | None, base: str, options: Options) -> Pair:
    """A revision's repo view against the work tree's. What git ignores is in neither."""
    folder = Path(directory or ".")
    if not folder.is_dir():
        raise CtxscopeError(f"--base compares repo views, and {directory} is not a directory")
    options = replace(options, project_only=True)
    after = open_repo(folder, options)
    before = open_repo(folder, replace(options, revision=base, agent=after.agent))
    return Pair(replace(before.document(), source=f"{folder} at {base}"), after.document(), None)
