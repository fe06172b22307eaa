"""This module asks the terminal whether its background is light."""

import os
import re
import select
import sys

# Every terminal answers the second question, so none is waited for that ignores the first.
_QUESTIONS = b"\x1b]11;?\x1b\\\x1b[c"
_LAST_ANSWER = re.compile(rb"\x1b\[\?[\d;]*c")
_BACKGROUND = re.compile(rb"\]11;rgba?:([\da-f]{1,4})/([\da-f]{1,4})/([\da-f]{1,4})", re.IGNORECASE)
_PATIENCE_SECONDS = 0.5


def has_light_background() -> bool:
    """Go by the terminal's own answer, or else by COLORFGBG. If neither tells, it is dark."""
    if colour := _BACKGROUND.search(_ask()):
        red, green, blue = (int(digits, 16) / (16 ** len(digits) - 1) for digits in colour.groups())
        return bool(0.299 * red + 0.587 * green + 0.114 * blue > 0.5)
    return os.environ.get("COLORFGBG", "").rpartition(";")[2] in {"7", "15"}


def _ask() -> bytes:
    if sys.platform == "win32" or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return b""
    import termios
    import tty

    keyboard = sys.stdin.fileno()
    answer = b""
    settings = termios.tcgetattr(keyboard)
    try:
        tty.setcbreak(keyboard, termios.TCSANOW)
        os.write(sys.stdout.fileno(), _QUESTIONS)
        while not _LAST_ANSWER.search(answer):
            ready = select.select([keyboard], [], [], _PATIENCE_SECONDS)[0]
            if not ready or not (more := os.read(keyboard, 256)):
                break
            answer += more
    finally:
        termios.tcsetattr(keyboard, termios.TCSANOW, settings)
    return answer
