"""This script names the Action's install by its source, its Python and the place where it lies."""

import hashlib
import os
import platform
import sys
from pathlib import Path


def cache_key(root: Path) -> str:
    place = (sys.executable, sys.version, platform.machine(), os.environ.get("RUNNER_TEMP"))
    digest = hashlib.sha256(repr(place).encode())
    for path in (root / "pyproject.toml", *sorted((root / "ctxscope").rglob("*"))):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(path.relative_to(root).as_posix().encode() + path.read_bytes())
    return f"ctxscope-{sys.platform}-{digest.hexdigest()[:32]}"


if __name__ == "__main__":
    print(f"key={cache_key(Path(__file__).parents[1])}")
