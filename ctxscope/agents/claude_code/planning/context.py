"""A context holds the files and settings where a session starts, and the issues found there."""

import os
from functools import cached_property
from pathlib import Path

from ctxscope.agents.claude_code import context_window, facts, models
from ctxscope.agents.claude_code.settings import (
    Settings,
    config_folder,
    managed_folder,
    read_object,
)
from ctxscope.agents.planning import Assumptions, IssueCollector, owning_folder
from ctxscope.model.enums import Origin
from ctxscope.model.setup import LoadIssueKind
from ctxscope.wire.json_values import Json, as_object
from ctxscope.workspace.backends import FileType
from ctxscope.workspace.tree import LARGEST_FILE, Tree

_LARGEST_LOADED = 4 << 20


class PlanContext(IssueCollector):
    def __init__(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> None:
        super().__init__(tree)
        self.directory = directory
        self.model = model
        self.assumptions = assumptions
        self.settings = Settings(str(directory), tree)
        self.window = context_window.window(model, facts.NEWEST_TESTED, self.settings)
        self.user_folder = None if tree.project_only else config_folder().absolute()
        self.managed_folder = None if tree.project_only else managed_folder().absolute()

    @property
    def window_characters(self) -> int:
        return self.window.tokens * models.characters_a_token(self.model)

    @property
    def folders(self) -> list[Path]:
        """List the folders from the top of the file system down to the start directory."""
        return [*reversed(self.directory.parents), self.directory]

    @property
    def extension_folders(self) -> list[Path]:
        """List the project's `.claude` folders, nearest first. Skills stop at the git root."""
        top = self.tree.root if self.tree.is_repository else Path(self.directory.anchor)
        folders = (f / ".claude" for f in reversed(self.folders) if f.is_relative_to(top))
        return [folder for folder in folders if folder != self.user_folder]

    @cached_property
    def nested_folders(self) -> list[Path]:
        """List the folders below the start directory that hold something for the client, sorted."""
        found = set()
        for file in self.tree.files:
            if ".claude" in file or file.endswith(("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")):
                found.add(owning_folder(file, ".claude"))
        folders = (self.tree.root / name for name in sorted(found))
        return [folder for folder in folders if self.directory in folder.parents]

    @cached_property
    def state_file(self) -> Path:
        """Return where the client keeps the user's MCP servers and approvals."""
        folder = self.tree.environment.get("CLAUDE_CONFIG_DIR") or "~"
        return Path(os.path.expanduser(folder), ".claude.json").absolute()

    @cached_property
    def state(self) -> Json:
        return {} if self.tree.project_only else read_object(self.state_file, self.tree)

    @property
    def project_state(self) -> Json:
        return as_object(as_object(self.state.get("projects")).get(self.tree.root.as_posix()))

    def origin(self, folder: Path) -> Origin:
        is_personal = self.user_folder and folder.is_relative_to(self.user_folder)
        return Origin.USER if is_personal else Origin.REPO

    def read(self, path: Path) -> str | None:
        """Return a file's text, unless it is missing or the client would pass over it."""
        entry = self.tree.entry(path)
        if entry and entry.type is FileType.SPECIAL:
            self.issue(LoadIssueKind.SKIPPED, path, "is a pipe or a device, so it is not loaded")
        if not entry or entry.type is not FileType.FILE:
            return None
        content = self.tree.read_bytes(path) if entry.size <= LARGEST_FILE else None
        text = None if content is None else content.decode(errors="replace")
        if (entry.size if content is None else len(content)) > _LARGEST_LOADED:
            self.issue(
                LoadIssueKind.SKIPPED, path, "is over 4 MiB, so none of it is loaded", text or ""
            )
            return None
        return text


def locale_sort_key(name: str) -> tuple[str, str]:
    """Return a key that sorts as JavaScript's `localeCompare` does: marks, digits, then letters."""
    return name.lower().translate(_MARKS), name.swapcase()


def line_of(text: str, needle: str) -> int | None:
    at = text.find(needle)
    return text.count("\n", 0, at) + 1 if at >= 0 else None


_MARKS = {ord(mark): rank for rank, mark in enumerate(" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$")}
