"""This module keeps one line on standard error that shows how far long work has got."""

import sys
import time

from ctxscope.model.session import Progress
from ctxscope.model.text import one_line

_QUIET_SECONDS = 0.4
_REDRAW_SECONDS = 0.1
_ERASE_LINE = "\r\x1b[K"


class ProgressLine:
    """This stays silent for quick work, and when standard error is not a terminal."""

    def __init__(self) -> None:
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._showing = False
        self._taker: Progress | None = None

    def __call__(self, task: str, done: int, total: int) -> None:
        if self._taker:
            self._taker(task, done, total)
            return
        now = time.monotonic()
        if now < self._next_draw:
            return
        self._next_draw = now + _REDRAW_SECONDS
        if sys.stderr.isatty():
            self._showing = True
            _write(f"{one_line(task, 60)} {min(done / max(total, 1), 1):.0%}")

    def clear(self) -> None:
        if self._showing:
            self._showing = False
            _write("")

    def hand_over(self, taker: Progress) -> None:
        """Leave the terminal, and the showing of progress, to a full-screen view."""
        self.clear()
        self._taker = taker


def _write(text: str) -> None:
    sys.stderr.write(_ERASE_LINE + text)
    sys.stderr.flush()


PROGRESS = ProgressLine()
