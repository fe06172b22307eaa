"""This module reads the settings in force, and tells whether the project is trusted."""

import re
from functools import cached_property
from pathlib import Path

from ctxscope.agents.pi import facts, models
from ctxscope.agents.pi.log.locations import home
from ctxscope.agents.pi.models import Model, ModelName
from ctxscope.wire.json_values import Json, as_count, as_object, parse, too_deep
from ctxscope.workspace.tree import Tree

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//.*')


class Settings:
    """This reads the user's `settings.json`, and over it that of a project that is trusted."""

    def __init__(self, tree: Tree, directory: Path | None) -> None:
        self._tree = tree
        self.unreadable: list[Path] = []
        self.home = home(tree.environment)
        self.values = self.read(self.home / "settings.json")
        # With no user in the picture, the project is taken to be trusted, as it is by its own team.
        self.is_trusted = tree.project_only or self._trusts(directory)
        self.folders = [self.home]
        """These hold the client's files. The project's comes first, and beats the user's."""
        if directory and self.is_trusted:
            self.folders.insert(0, directory / ".pi")
            self.values = _merged(self.values, self.read(directory / ".pi/settings.json"))

    def read(self, file: Path) -> Json:
        text = _STRING_OR_COMMENT.sub(r"\1", self._tree.read(file) or "{}")
        try:
            value = parse(text.encode())
        except ValueError:
            value = None
        if isinstance(value, dict) and not too_deep(value):
            return value
        self.unreadable.append(file)
        return {}

    def model(self, name: ModelName) -> Model:
        return models.describe(name, self._providers)

    def threshold(self, name: ModelName, window: int) -> int | None:
        if as_object(self.values.get("compaction")).get("enabled") is False:
            return None
        return max(window - self._tokens(name, "reserveTokens", facts.RESERVED_TOKENS), 0) or None

    def kept_tokens(self, name: ModelName) -> int:
        return self._tokens(name, "keepRecentTokens", facts.KEPT_TOKENS)

    def _tokens(self, name: ModelName, key: str, default: int) -> int:
        general = as_object(self.values.get("compaction"))
        own = as_object(as_object(general.get("modelOverrides")).get(name.in_full))
        values = (layer.get(key) for layer in (own, general))
        return next((as_count(value) for value in values if isinstance(value, int)), default)

    def _trusts(self, directory: Path | None) -> bool:
        """A user who has not been asked yet is taken to agree."""
        decisions = self.read(self.home / "trust.json")
        folders = (directory, *directory.parents) if directory else ()
        nearest = (said for f in folders if isinstance(said := decisions.get(str(f)), bool))
        return next(nearest, self.values.get("defaultProjectTrust") != "never")

    @cached_property
    def _providers(self) -> Json:
        return as_object(self.read(self.home / "models.json").get("providers"))


def _merged(under: Json, over: Json) -> Json:
    return under | {
        key: _merged(as_object(under.get(key)), value) if isinstance(value, dict) else value
        for key, value in over.items()
    }
