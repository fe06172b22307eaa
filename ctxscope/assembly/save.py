"""This module writes a file that the user asked for, and never writes over a log."""

import os
from pathlib import Path

from ctxscope.assembly.open import is_log
from ctxscope.model.errors import CtxscopeError

_LOG_SUFFIXES = (".jsonl", ".zst", ".har", ".db", ".db-wal", ".db-shm")
"""A log that is damaged, or is of an agent that we do not read, is still the user's log."""


def refuse_a_log(path: Path) -> None:
    if os.path.isfile(path) and (path.resolve().suffix.lower() in _LOG_SUFFIXES or is_log(path)):
        raise CtxscopeError(f"{path} is a log, and ctxscope never changes one")


def save(path: Path, text: str) -> None:
    refuse_a_log(path)
    if os.path.isdir(path):  # Windows would only say "Permission denied".
        raise CtxscopeError(f"cannot write {path}: Is a directory")
    try:
        path.write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise CtxscopeError(f"cannot write {path}: {error.strerror}") from None
