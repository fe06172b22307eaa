"""This module reads the client's configuration, and what it knows of a model."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.opencode import facts, locations
from ctxscope.agents.opencode.entries import Model
from ctxscope.model.document import Window
from ctxscope.model.enums import WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.model.usage import Prices
from ctxscope.wire.json_values import Json, as_count, as_object, as_objects, as_text, parse
from ctxscope.workspace.tree import Tree

_NAMES = ("opencode.json", "opencode.jsonc")
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")
_HIGHEST_PRICE = 1e6


class Limits(NamedTuple):
    """A limit that is not known is 0."""

    context: int = 0
    input: int = 0
    output: int = 0

    @property
    def window(self) -> Window:
        if self.context:
            return Window(self.context, WindowSource.AGENT)
        return Window(facts.UNKNOWN_WINDOW, WindowSource.GUESS)


class Settings:
    """A later file wins: the user's, those down to the directory, then those in `.opencode`."""

    def __init__(self, tree: Tree, directory: Path | None) -> None:
        self._tree = tree
        self.user_folder = None if tree.project_only else locations.config_folder()
        self.reads_project = not self.is_on("OPENCODE_DISABLE_PROJECT_CONFIG")
        self.on_the_way = (
            [*reversed(directory.parents), directory] if directory and self.reads_project else []
        )
        self.project_folders = [folder / ".opencode" for folder in self.on_the_way]
        self.files: dict[Path, Json] = {}
        self.unreadable: list[Path] = []
        for file in self._candidates():
            try:
                if (text := tree.read(file)) is not None:
                    self.files[file] = _parse(text)
            except (ValueError, CtxscopeError):
                self.unreadable.append(file)

    def _candidates(self) -> Iterator[Path]:
        if self.user_folder:
            yield from (self.user_folder / name for name in _NAMES)
        if chosen := self._tree.environment.get("OPENCODE_CONFIG"):
            yield Path(chosen).absolute()
        folders = (*self.on_the_way, *self.project_folders)
        yield from (folder / name for folder in folders for name in _NAMES)

    @property
    def stamp(self) -> object:
        """This changes when a file that was read does, and holds nothing of what they say."""
        stamps = []
        for file in (*self.files, locations.model_catalog()):
            with suppress(OSError):
                stamps.append((str(file), file.stat().st_size, file.stat().st_mtime_ns))
        return stamps

    def is_on(self, variable: str) -> bool:
        return self._tree.environment.get(variable, "").lower() in ("1", "true")

    def value(self, *keys: str) -> object:
        values = (_at(settings, *keys) for settings in reversed(self.files.values()))
        return next((value for value in values if value is not None), None)

    @property
    def chosen_model(self) -> Model:
        chosen = self.value("model")
        if isinstance(chosen, dict):
            return Model(as_text(chosen.get("providerID")), one_line(as_text(chosen.get("model"))))
        provider, _, name = as_text(chosen).partition("#")[0].partition("/")
        return Model(provider, one_line(name))

    @cached_property
    def servers(self) -> dict[str, tuple[Path, Json]]:
        """opencode 2 lists them under `mcp.servers`, and still reads them directly under `mcp`."""
        found: dict[str, tuple[Path, Json]] = {}
        for file, settings in self.files.items():
            table = as_object(settings.get("mcp"))
            for name, fields in (*table.items(), *as_object(table.get("servers")).items()):
                if as_object(fields).get("type") in ("local", "remote"):
                    found[name] = file, fields
                elif name in found and isinstance(as_object(fields).get("enabled"), bool):
                    found[name] = found[name][0], found[name][1] | {"enabled": fields["enabled"]}
        return found

    def limits(self, model: Model) -> Limits:
        return Limits._make(as_count(self._of_model(model, "limit", key)) for key in Limits._fields)

    def prices(self, model: Model) -> Prices | None:
        """The client works out its own cost figures from these."""
        listed = self._of_model(model, "cost")
        cost = next(iter(as_objects(listed)), as_object(listed))
        input_, output = _price(cost.get("input")), _price(cost.get("output"))
        if input_ is None or output is None:
            return None
        read, write = (
            _price(cost.get(f"cache_{key}", _at(cost, "cache", key))) for key in ("read", "write")
        )
        write = write or input_
        return Prices(
            input=input_,
            cache_read=input_ if read is None else read,
            cache_write=write,
            cache_write_1h=write,
            output=output,
        )

    def _of_model(self, model: Model, *keys: str) -> object:
        place = (model.provider, "models", model.name, *keys)
        own = self.value("providers", *place) or self.value("provider", *place)
        return own or _at(self._catalog, *place)

    @cached_property
    def _catalog(self) -> Json:
        if not self._tree.project_only:
            with suppress(OSError, ValueError):
                file = locations.model_catalog()
                return _read_catalog(file, file.stat().st_mtime_ns) if file.is_file() else {}
        return {}


@lru_cache(1)
def _read_catalog(file: Path, _written: int) -> Json:
    return as_object(parse(file.read_bytes()))


def _parse(text: str) -> Json:
    plain = _STRING_OR_LAST_COMMA.sub(r"\1", _STRING_OR_COMMENT.sub(r"\1", text))
    return as_object(parse(plain.encode())) if plain.strip() else {}


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = as_object(value).get(key)
    return value


def _price(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < _HIGHEST_PRICE else None
