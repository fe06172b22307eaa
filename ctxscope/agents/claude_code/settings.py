"""Where the client keeps its files, and the settings in force for a directory."""

import os
import sys
from pathlib import Path

from ctxscope.wire.values import Json, as_object, parse

_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def managed_folder() -> Path:
    standard = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
    return Path(os.environ.get("CTXSCOPE_MANAGED_DIR") or standard)


class Settings:
    """The user's, the project's and the organisation's settings; a later one wins."""

    def __init__(self, directory: str | None) -> None:
        project = [Path(directory, ".claude")] if directory else []
        files = [
            config_folder() / "settings.json",
            *(
                folder / name
                for folder in project
                for name in ("settings.json", "settings.local.json")
            ),
            managed_folder() / "managed-settings.json",
        ]
        self._layers = [_read(file) for file in reversed(files)]

    def value(self, key: str) -> object:
        return next((layer[key] for layer in self._layers if key in layer), None)

    def variable(self, name: str) -> str:
        """An environment variable. The client lets settings override the real environment."""
        tables = [*(as_object(layer.get("env")) for layer in self._layers), os.environ]
        return next((str(table[name]) for table in tables if name in table), "")

    def is_on(self, name: str) -> bool:
        return self.variable(name).strip().lower() in ("1", "true", "yes", "on")


def _read(file: Path) -> Json:
    """The client runs on without a settings file that it cannot read."""
    try:
        return as_object(parse(file.read_bytes())) if file.is_file() else {}
    except (OSError, ValueError):
        return {}
