"""This module implements the Python API. Import its names from `ctxscope`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ctxscope.agents.registry import DEFAULT_MODEL
from ctxscope.analysis.diff import Change as Change
from ctxscope.analysis.diff import Diff as Diff
from ctxscope.analysis.diff import compare
from ctxscope.assembly.diff_sources import open_pair
from ctxscope.assembly.open import OpenedSession, open_bodies, open_ref
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import open_repo
from ctxscope.model.document import Document as Document
from ctxscope.model.document import Part as Part
from ctxscope.model.errors import CtxscopeError as CtxscopeError
from ctxscope.model.setup import OnDemand as OnDemand
from ctxscope.model.turn import Turn as Turn
from ctxscope.recording import record as record
from ctxscope.tokens.tokenizers import select

Ref = str | os.PathLike[str]
Body = Mapping[str, object] | bytes


class Session:
    """A session is one conversation. `load` makes it."""

    def __init__(self, opened: OpenedSession) -> None:
        self._session, self._turn, _ = opened

    @property
    def turns(self) -> Sequence[Turn]:
        return self._session.turns

    def document(self, turn: int | None = None) -> Document:
        """Return a turn's document: by default the turn that the reference named, else the last.

        Turns count from 1, or from the end when negative.
        """
        return self._session.document(self._turn if turn is None else turn)

    def __repr__(self) -> str:
        return f"<Session {self._session.ref}>"


def load(
    ref: Ref | Body | Sequence[Body] | None = None,
    *,
    agent: str | None = None,
    model: str | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    prices: Mapping[str, float] | None = None,
    read_tools: str | Iterable[str] = (),
) -> Session:
    """Open a log, a session id or `"demo"`; with nothing, this project's latest session.

    A dict or bytes is a request body, and a list of them a session with one request a turn.
    The keywords do what the command line's flags do. Raises `CtxscopeError` on bad input.
    """
    options = Options(
        agent=agent,
        model=model,
        window=window,
        tokenizer=tokenizer,
        prices=prices or {},
        read_tools=(read_tools,) if isinstance(read_tools, str) else tuple(read_tools),
    )
    if ref is None or isinstance(ref, str | os.PathLike):
        return Session(open_ref(_as_text(ref), options))
    return Session(open_bodies([ref] if isinstance(ref, Mapping | bytes) else ref, options))


def assemble(
    path: Ref = ".",
    *,
    agent: str | None = None,
    model: str | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    read: Ref | Iterable[Ref] = (),
    prompt: str | None = None,
    rev: str | None = None,
    project_only: bool = False,
) -> Document:
    """Return the first request that a new session would send from a directory."""
    if not Path(path).is_dir():
        raise CtxscopeError(f"{path} is not a directory")
    files = [read] if isinstance(read, str | os.PathLike) else read
    options = Options(
        agent=agent,
        model=model,
        window=window,
        tokenizer=tokenizer,
        reads=tuple(str(Path(file)) for file in files),
        prompt=prompt,
        revision=rev,
        project_only=project_only,
    )
    return open_repo(Path(path), options).document()


def diff(a: Document | Ref, b: Document | Ref | None = None) -> Diff:
    """Compare two documents or references; with one reference, that turn against its parent."""
    if isinstance(a, Document) or isinstance(b, Document):
        if b is None:
            raise CtxscopeError("a document does not know its parent; give both documents")
        first, second = (
            side if isinstance(side, Document) else load(side).document() for side in (a, b)
        )
        return compare(first, second)
    pair = open_pair(_as_text(a), _as_text(b), Options())
    return compare(pair.a, pair.b, pair.session)


def count(text: str, *, model: str = DEFAULT_MODEL, tokenizer: str | None = None) -> int:
    """Return the tokens of a text for a model, without message framing."""
    return select.choose(model, tokenizer).count(text)


def _as_text(ref: Ref | None) -> str | None:
    """Make a path object absolute, so that it is never taken for a reserved word or a turn."""
    return str(Path(ref).absolute()) if isinstance(ref, os.PathLike) else ref
