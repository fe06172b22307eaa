"""Finds and reads the config, and says where in it a mistake is."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomli
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ctxscope.budgets.config import Budget, Config, Measure
from ctxscope.budgets.positions import Keys, line_of, value_at
from ctxscope.budgets.verdicts import Place
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Kind
from ctxscope.workspace.projects import ProjectPaths, git_root

OWN_FILE, PYPROJECT = "ctxscope.toml", "pyproject.toml"
_TOOL_TABLE = ("tool", "ctxscope")
_WORDINGS = {
    "list_type": "must be a list",
    "model_type": "must be a table",
    "string_type": "must be a string",
    "string_too_short": "is empty",
    "too_short": "is empty",
}


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    text: str
    table: tuple[str, ...]
    """The keys that lead to ctxscope's own table."""
    config: Config

    @property
    def name(self) -> str:
        return _name(self.path)

    def place(self, *keys: str | int) -> Place:
        return Place(self.name, line_of(self.text, (*self.table, *keys)))

    def error(self, keys: Keys, problem: str) -> CtxscopeError:
        return CtxscopeError(f"{self.place(*keys)}: {problem}")


def find(directory: Path) -> ConfigFile | None:
    """The nearest config from a directory up to the root of its repository."""
    root = git_root(directory) or directory
    for folder in (directory, *directory.parents):
        own, shared = folder / OWN_FILE, folder / PYPROJECT
        if os.path.lexists(own):
            return read(own)
        if shared.is_file() and value_at(_parse(shared)[1], _TOOL_TABLE) is not None:
            return read(shared)
        if folder == root:
            break
    return None


def require(given: Path | None, *directories: Path) -> ConfigFile:
    """The file given, or else the first found from these directories. It holds budgets."""
    file = read(given) if given else next(filter(None, map(find, directories)), None)
    if file is None:
        raise CtxscopeError(
            f"no budgets: there is no {OWN_FILE}, and no [tool.ctxscope] in a {PYPROJECT}, from "
            f"{directories[0]} up to the repository's root. `ctxscope init` writes some."
        )
    if not file.config.budget:
        raise CtxscopeError(f"no budgets in {file.name}. `ctxscope init` writes some.")
    return file


def read(path: Path) -> ConfigFile:
    path = path.parent.resolve() / path.name
    return from_text(path, _parse(path)[0])


def from_text(path: Path, text: str) -> ConfigFile:
    table = _TOOL_TABLE if path.name == PYPROJECT else ()
    data = value_at(tomli.loads(text), table)
    try:
        return ConfigFile(path, text, table, Config.model_validate({} if data is None else data))
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one, and the spelling is the cause.
        error = min(invalid.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place = Place(_name(path), line_of(text, (*table, *error["loc"])))
        raise CtxscopeError(f"{place}: {one_line(_problem(error, table), 500)}") from None


def _parse(path: Path) -> tuple[str, dict[str, Any]]:
    if not os.path.isfile(path):  # noqa: PTH113
        raise CtxscopeError(f"cannot read the config {path}: it is not a file")
    try:
        text = path.read_bytes().decode("utf-8-sig")
        return text, tomli.loads(text)
    except OSError as error:
        raise CtxscopeError(f"cannot read the config {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CtxscopeError(f"{_name(path)} is not UTF-8, as TOML must be") from None
    except tomli.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1]
        is_bare_limit = line.lstrip().startswith(("max", "warn")) and '"' not in line
        hint = '; a limit such as "6k" or "10%" needs its quotes' if is_bare_limit else ""
        place = Place(_name(path), error.lineno)
        raise CtxscopeError(f"{place}: not valid TOML: {error.msg}{hint}") from None
    except (ValueError, RecursionError) as error:
        raise CtxscopeError(f"{_name(path)}: not valid TOML: {error}") from None


def _name(path: Path) -> str:
    """From the repository's root; outside one, from the current directory if it is below."""
    return ProjectPaths(str(git_root(path.parent) or Path.cwd())).relative(str(path))


def _problem(error: ErrorDetails, table: tuple[str, ...]) -> str:
    where, type_ = error["loc"], error["type"]
    key = next((each for each in reversed(where) if isinstance(each, str)), ".".join(table))
    if type_ == "extra_forbidden":
        return _unknown_key(key, in_budget=len(where) > 1)
    if type_ == "missing":
        return f"this budget needs a `{key}`: one of {', '.join(Measure)}"
    if type_ == "enum":
        noun, choices = ("measure", list(Measure)) if key == "measure" else ("kind", list(Kind))
        return f"unknown {noun} {error['input']!r}; {_suggestion(str(error['input']), choices)}"
    if where == ("budget",):
        return f"each budget is a table that begins with [[{'.'.join((*table, key))}]]"
    said = _WORDINGS.get(type_, error["msg"].removeprefix("Value error, "))
    return said if key == "budget" and type_ == "value_error" else f"`{key}`: {said}"


def _unknown_key(key: str, *, in_budget: bool) -> str:
    of_budget = [field.alias or name for name, field in Budget.model_fields.items()]
    if key == _TOOL_TABLE[0]:
        return f"unknown key 'tool'; outside {PYPROJECT}, the keys go at the top level"
    if key in of_budget:
        return f"the key {key!r} belongs in a budget's table"
    known = of_budget if in_budget else list(Config.model_fields)
    return f"unknown key {key!r}; {_suggestion(key, known)}"


def _suggestion(typed: str, choices: Iterable[str]) -> str:
    names = list(map(str, choices))
    nearest = get_close_matches(typed.lower(), names, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(names)}"
