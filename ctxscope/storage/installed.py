"""Tells one installed release of a library from another, without the cost of its metadata."""

from importlib.util import find_spec
from pathlib import Path


def stamp(module: str) -> str:
    """Changes whenever the module is installed anew."""
    spec = find_spec(module)
    file = Path(spec.origin if spec and spec.origin else __file__)
    status = file.stat()
    return f"{module} {status.st_ino} {status.st_size} {status.st_mtime_ns}"
