"""See the exact document that a coding agent sent to its model, and what each part costs.

>>> import ctxscope
>>> document = ctxscope.load("demo").document(1)
>>> document.turn
1

The names in `__all__` are the public surface. Every submodule is internal.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctxscope.api import (
        Change,
        CtxscopeError,
        Diff,
        Document,
        OnDemand,
        Part,
        Session,
        Turn,
        assemble,
        count,
        diff,
        load,
        record,
    )

__all__ = [
    "Change",
    "CtxscopeError",
    "Diff",
    "Document",
    "OnDemand",
    "Part",
    "Session",
    "Turn",
    "assemble",
    "count",
    "diff",
    "load",
    "record",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The API loads on first use, so that the command line does not pay for it."""
        if name not in __all__:
            raise AttributeError(f"module 'ctxscope' has no attribute {name!r}")
        from ctxscope import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
