"""This module finds Codex's folder and the configuration in force."""

import os
from collections.abc import Mapping
from pathlib import Path

from ctxscope.agents.codex import facts
from ctxscope.model.document import Window
from ctxscope.model.enums import WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.wire.json_values import Json, as_count, as_object, as_text, as_texts
from ctxscope.workspace.tree import Tree


def home(environment: Mapping[str, str] = os.environ) -> Path:
    return Path(environment.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def has_built_in_provider(config_or_meta: Json) -> bool:
    return config_or_meta.get("model_provider") in ("openai", None)


class Settings:
    """This reads the user's `config.toml`, and over it those of a project that the user trusts."""

    def __init__(self, tree: Tree, directory: Path) -> None:
        self.home = home(tree.environment)
        self.values = _read(tree, self.home / "config.toml")
        markers = self.values.get("project_root_markers", [".git"])
        lineage = [directory, *directory.parents]
        roots = (f for f in lineage if any(_is_marked(tree, f, name) for name in as_texts(markers)))
        self.folders = lineage[: lineage.index(next(roots, directory)) + 1][::-1]
        """These run from the project's root down to the directory."""
        projects = as_object(self.values.get("projects"))
        levels = (as_object(projects.get(str(f))).get("trust_level") for f in self.folders[::-1])
        self.trust = next(filter(None, levels), None)
        # With no user in the picture, the project is taken to be trusted, as it is by its own team.
        if self.trust == "trusted" or tree.project_only:
            for folder in self.folders:
                self.values |= _read(tree, folder / ".codex" / "config.toml")

    def window(self, model: str) -> Window:
        chosen = as_count(self.values.get("model_context_window"))
        known = facts.of_model(model)
        return Window(
            min(chosen, known.largest_window or chosen) or known.window, WindowSource.AGENT
        )

    @property
    def model(self) -> str:
        profile = as_object(
            as_object(self.values.get("profiles")).get(as_text(self.values.get("profile")))
        )
        return as_text(profile.get("model") or self.values.get("model")) or facts.DEFAULT_MODEL

    @property
    def lists_skill_descriptions(self) -> bool:
        return as_object(self.values.get("features")).get("omit_skill_descriptions") is False


def _is_marked(tree: Tree, folder: Path, marker: str) -> bool:
    is_git_root = marker == ".git" and tree.is_repository and folder == tree.root
    return is_git_root or tree.entry(folder / marker) is not None


def _read(tree: Tree, file: Path) -> Json:
    text = tree.read(file)
    if text is None:
        return {}
    import tomli

    try:
        return tomli.loads(text.removeprefix("\ufeff"))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise CtxscopeError(f"{tree.name(file)} is not valid TOML: {error}") from None
