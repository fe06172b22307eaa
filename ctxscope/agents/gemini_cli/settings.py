"""This module reads the client's settings, and gives its window."""

import re
from pathlib import Path

from ctxscope.agents.gemini_cli import facts
from ctxscope.agents.gemini_cli.log import locations
from ctxscope.model.document import Window
from ctxscope.model.enums import WindowSource
from ctxscope.wire.json_values import Json, as_object, parse
from ctxscope.workspace.tree import Tree

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


class Settings:
    """This reads the user's file, and then the one in the starting directory, which wins."""

    def __init__(self, tree: Tree, directory: Path | None) -> None:
        self.files: dict[Path, Json] = {}
        self.unreadable: list[Path] = []
        homes = [] if tree.project_only else [locations.home()]
        for folder in filter(None, (*homes, directory)):
            file = folder / ".gemini" / "settings.json"
            if (text := tree.read(file)) is None:
                continue
            try:
                self.files[file] = as_object(parse(_STRING_OR_COMMENT.sub(r"\1", text).encode()))
            except ValueError:
                self.unreadable.append(file)

    def value(self, section: str, name: str) -> object:
        values = (
            as_object(settings.get(section)).get(name) for settings in reversed(self.files.values())
        )
        return next((value for value in values if value is not None), None)


def window(model: str) -> Window:
    special = (size for prefix, size in facts.WINDOWS_BY_PREFIX.items() if model.startswith(prefix))
    return Window(next(special, facts.WINDOW), WindowSource.AGENT)
