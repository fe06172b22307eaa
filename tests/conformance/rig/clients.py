"""Where `make clients` puts the real clients, and the versions that are pinned."""

import json
from pathlib import Path

_FOLDER = Path(__file__).parents[1] / "clients"


def installed_file(package_glob: str, name: str) -> Path | None:
    """A file of an npm package, if the pinned version of that package is installed."""
    pins = json.loads((_FOLDER / "package-lock.json").read_bytes())["packages"]
    for package in _FOLDER.glob(f"node_modules/{package_glob}"):
        pin = pins.get(package.relative_to(_FOLDER).as_posix(), {})
        if json.loads((package / "package.json").read_bytes())["version"] == pin.get("version"):
            return package / name
    return None
