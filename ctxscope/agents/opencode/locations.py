"""This module says where opencode keeps its files. It uses the same folders on every system."""

import os
from pathlib import Path


def data_folder() -> Path:
    return _folder("XDG_DATA_HOME", ".local/share")


def config_folder() -> Path:
    chosen = os.environ.get("OPENCODE_CONFIG_DIR")
    return Path(chosen).absolute() if chosen else _folder("XDG_CONFIG_HOME", ".config")


def model_catalog() -> Path:
    chosen = os.environ.get("OPENCODE_MODELS_PATH")
    return (
        Path(chosen).absolute() if chosen else _folder("XDG_CACHE_HOME", ".cache") / "models.json"
    )


def databases() -> list[Path]:
    """A build from another release channel has a database of its own."""
    folder = data_folder()
    if chosen := os.environ.get("OPENCODE_DB"):
        found = [folder / chosen]
    else:
        found = [folder / "opencode.db"]
        found += sorted(folder.glob("opencode-*.db")) if os.path.isdir(folder) else ()
    return list(filter(os.path.isfile, found))


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).absolute() / "opencode"
