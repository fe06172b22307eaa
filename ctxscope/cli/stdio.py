"""This module copes with streams that are closed, full or not UTF-8, and a lost directory."""

import codecs
import errno
import io
import os
import sys

CLOSED_PIPE = 141
_ERRORS = "ctxscope.plain"
_SIGNS = {
    "·•–—─∅": "-",
    "━": "=",
    "│├┤└▏▎▍": "|",
    "■█▉▊▋▌▇▆": "#",
    "▅▄▃": "=",
    "▂▁": "_",
    "×✗": "x",
    "✓": "+",
    "→": ">",
    "↵": "$",
    "“”": '"',
    "‘’": "'",
}


def prepare() -> None:
    codecs.register_error(_ERRORS, _plain)
    if os.path.expanduser("~") == "~":  # As in a container that is run under an unknown user.
        os.environ["HOME"] = os.environ["USERPROFILE"] = os.path.realpath("/nonexistent")
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            nowhere = open(os.devnull, mode)  # noqa: PTH123, SIM115
            setattr(sys, name, nowhere)
            setattr(sys, f"__{name}__", nowhere)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if (
                sys.platform == "win32"
                and not stream.isatty()
                and not os.getenv("PYTHONIOENCODING")
            ):
                # A pipe or a file would otherwise get the ANSI code page, which loses most text.
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors=_ERRORS)


def is_closed_pipe(error: BaseException) -> bool:
    """click and rich answer one with exit code 1, which here would mean a broken budget."""
    if isinstance(error, SystemExit) and error.code == 1 and sys.stdout is not sys.__stdout__:
        return True  # click leaves no other sign than wrapping the stream.
    cause = error.__context__ if isinstance(error, SystemExit) else error
    closed = errno.EINVAL if sys.platform == "win32" else errno.EPIPE
    return (
        isinstance(cause, OSError) and cause.errno in (errno.EPIPE, closed) and not cause.filename
    )


def drop_output() -> None:
    """Keep Python from complaining, as it exits, about output that could not be written."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _plain(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


def _in_ascii(character: str) -> str:
    import unicodedata

    if sign := next((plain for signs, plain in _SIGNS.items() if character in signs), None):
        return sign
    if unicodedata.combining(character):
        return ""
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or "?"


def explain(error: OSError) -> str:
    """Explain a failure of the system, for which no one command is to blame."""
    try:
        os.getcwd()  # noqa: PTH109
    except OSError:
        return "the current directory no longer exists; change to one that does"
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
