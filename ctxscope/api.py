"""The functions of the Python API. Import them from `ctxscope`."""

import os
from collections.abc import Mapping, Sequence

from ctxscope.agents.registry import DEFAULT_MODEL
from ctxscope.assembly.options import Options
from ctxscope.assembly.sources import Opened, open_ref
from ctxscope.model.document import Document
from ctxscope.model.turn import Turn
from ctxscope.tokens import choice


class Session:
    """One conversation. `load` makes it."""

    def __init__(self, opened: Opened) -> None:
        self._session, self._turn, _ = opened

    @property
    def turns(self) -> Sequence[Turn]:
        return self._session.turns

    def document(self, turn: int | None = None) -> Document:
        """A turn's document: by default the turn that the reference named, else the last.

        Turns count from 1, or from the end when negative.
        """
        return self._session.document((self._turn or -1) if turn is None else turn)

    def __repr__(self) -> str:
        return f"<Session {self._session.ref}>"


def load(
    ref: str | os.PathLike[str] | None = None,
    *,
    agent: str | None = None,
    model: str | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    prices: Mapping[str, float] | None = None,
) -> Session:
    """Open a log, a session id or `"demo"`; with nothing, this project's latest session.

    The keywords do what the command line's flags do. Raises `CtxscopeError` on bad input.
    """
    options = Options(
        agent=agent, model=model, window=window, tokenizer=tokenizer, prices=prices or {}
    )
    if isinstance(ref, os.PathLike):
        ref = os.path.abspath(ref)  # noqa: PTH100 - a path is never a reserved word or a turn
    return Session(open_ref(ref, options))


def count(text: str, *, model: str = DEFAULT_MODEL, tokenizer: str | None = None) -> int:
    """The tokens of a text for a model, without message framing."""
    return choice.choose(model, tokenizer).count(text)
