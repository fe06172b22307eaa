"""Where `make clients` puts the real clients, and the versions that are pinned."""

import json
import os
from pathlib import Path

PINNED = Path(os.environ.get("CTXSCOPE_CLIENTS") or Path(__file__).parents[1] / "clients")
PREVIOUS = Path(__file__).parents[1] / "clients/previous"


def installed_file(folder: Path, package_glob: str, name: str) -> Path | None:
    """A file of an npm package, if the pinned version of that package is installed."""
    pins = json.loads((folder / "package-lock.json").read_bytes())["packages"]
    for package in folder.glob(f"node_modules/{package_glob}"):
        pin = pins.get(package.relative_to(folder).as_posix(), {})
        if json.loads((package / "package.json").read_bytes())["version"] == pin.get("version"):
            return package / name
    return None
