"""See the exact document that a coding agent sent to its model, and what each part costs.

>>> import ctxscope
>>> document = ctxscope.load("demo").document(1)
>>> document.turn
1

The names in `__all__` are the public surface. Every submodule is internal.
"""

from ctxscope.analysis.comparison import Change, Diff
from ctxscope.api import Session, assemble, count, diff, load
from ctxscope.model.document import Document, Part
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import OnDemand
from ctxscope.model.turn import Turn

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
]
