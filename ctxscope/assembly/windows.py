"""Settles a turn's window from sources that often disagree."""

import math

from ctxscope.model.document import Window
from ctxscope.model.vocabulary import WindowSource
from ctxscope.tokens import catalog

_MILLION = 1_000_000


def settle(flag: int | None, agents: Window, model: str, largest: int) -> Window:
    """`largest` is the largest request that the model is known to have accepted."""
    if flag:
        return Window(flag, WindowSource.FLAG)
    window = agents
    if window.source is WindowSource.GUESS and (listed := catalog.window(model)):
        window = Window(listed, WindowSource.CATALOG)
    if largest > window.tokens:
        return Window(math.ceil(largest / _MILLION) * _MILLION, WindowSource.GUESS)
    return window
