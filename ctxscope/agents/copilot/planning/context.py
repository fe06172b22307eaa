"""A context holds the folders and settings where a session starts, and the issues found there."""

import re
from pathlib import Path

from ctxscope.agents.copilot.log import locations
from ctxscope.agents.planning import IssueCollector
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import Json, as_object, as_text, parse
from ctxscope.workspace.tree import Tree

_COMMENT_LINE = re.compile(r"^[ \t]*//.*", re.MULTILINE)


class PlanContext(IssueCollector):
    def __init__(self, tree: Tree, directory: Path) -> None:
        super().__init__(tree)
        self.directory = directory
        self.home = None if tree.project_only else locations.home()
        self.folders = tree.down_to(directory) or [directory]
        """These run from the project's root to the start directory."""

    @property
    def model(self) -> str:
        homes = [self.home / "settings.json"] if self.home else []
        files = (self.tree.root / ".github/copilot/settings.json", *homes)
        named = (as_text(self.settings(file).get("model")) for file in files)
        model = self.tree.environment.get("COPILOT_MODEL") or next(filter(None, named), "")
        return "" if model == "auto" else one_line(model)

    def settings(self, file: Path) -> Json:
        try:
            return as_object(parse(_COMMENT_LINE.sub("", self.text(file) or "").encode()))
        except ValueError:
            return {}

    def text(self, file: Path) -> str | None:
        text = self.tree.read(file)
        return text and text.removeprefix("\ufeff")

    def files_below(self, folder: Path, ending: str) -> list[Path]:
        found = (file for file in self.tree.walk(folder) if file.name.endswith(ending))
        return sorted(found, key=str)
