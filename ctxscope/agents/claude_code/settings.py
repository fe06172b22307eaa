"""This module finds the client's folders, and the settings in force for a directory."""

import os
import sys
from pathlib import Path

from ctxscope.model.errors import CtxscopeError
from ctxscope.wire.json_values import Json, as_object, parse
from ctxscope.workspace.paths import git_root
from ctxscope.workspace.tree import Tree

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
    """This merges the user's, the project's and the organisation's settings. A later one wins."""

    def __init__(self, directory: str | None, tree: Tree | None = None) -> None:
        names = ("settings.json", "settings.local.json") if directory else ()
        files = [Path(directory or "", ".claude", name) for name in names]
        root = tree.root if tree else directory and git_root(Path(directory))
        if root and Path(directory or "") != root:
            # Of the root's settings, only the local ones apply in a subfolder.
            files.append(Path(root, ".claude", "settings.local.json"))
        if not (tree and tree.project_only):
            user = config_folder()
            managed = managed_folder()
            drop_ins = sorted((managed / "managed-settings.d").glob("[!.]*.json"))
            files = [user / "settings.json", *files, managed / "managed-settings.json", *drop_ins]
        self.files = {file: read_object(file, tree) for file in files}
        self.layers = list(reversed(self.files.values()))
        """The strongest comes first."""
        self._environment = tree.environment if tree else os.environ

    def value(self, key: str) -> object:
        return next(iter(self.values(key)), None)

    def values(self, key: str) -> list[object]:
        """List what each file says, the strongest first. The client merges lists and tables."""
        return [layer[key] for layer in self.layers if key in layer]

    def table(self, key: str) -> Json:
        return {k: v for table in reversed(self.values(key)) for k, v in as_object(table).items()}

    def variable(self, name: str) -> str:
        """Return an environment variable.

        The client lets settings override the real environment.
        """
        tables = [*map(as_object, self.values("env")), self._environment]
        return next((str(table[name]) for table in tables if name in table), "")

    def is_on(self, name: str) -> bool:
        return is_true(self.variable(name))

    def number(self, name: str) -> float:
        """Return a variable's value, or 0 unless it is a positive number."""
        try:
            value = float(self.variable(name))
        except ValueError:
            return 0
        return value if 0 < value < 1e12 else 0


def is_true(text: str) -> bool:
    return text.strip().lower() in ("1", "true", "yes", "on")


def read_object(file: Path, tree: Tree | None) -> Json:
    """The client runs on without a settings file that it cannot read."""
    try:
        if tree:
            return as_object(parse(tree.read_bytes(file.absolute()) or b"{}"))
        return as_object(parse(file.read_bytes())) if file.is_file() else {}
    except (OSError, ValueError, CtxscopeError):
        return {}
