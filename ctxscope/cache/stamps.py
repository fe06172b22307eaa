"""A stamp is a text that changes whenever some code does, so that a stored result is dropped."""

import os
import sys
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_LIBRARIES = ("ctok", "genai_prices", "tiktoken", "imagesize")


@cache
def library_stamp(module: str) -> str:
    """Return a text that changes whenever the module is installed anew."""
    spec = find_spec(module)
    return f"{module} {_file_stamp(spec.origin if spec and spec.origin else __file__)}"


def ctok_stamp(version: str) -> str:
    """ctok sorts characters by Python's Unicode tables, so its counts depend on those too."""
    return f"{library_stamp('ctok')} {version} unicode {unicodedata.unidata_version}"


@cache
def program_stamp() -> str:
    """Cover every file of ctxscope, and the libraries that count and price."""
    stamps = [sys.version, *map(library_stamp, _LIBRARIES)]
    for folder, folders, files in os.walk(Path(__file__).parent.parent):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        stamps += (_file_stamp(f"{folder}/{name}") for name in sorted(files))
    return " ".join(stamps)


def _file_stamp(path: str) -> str:
    status = os.stat(path)  # noqa: PTH116
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
