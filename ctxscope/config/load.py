"""This module reads the config, and says where in it a mistake is."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import tomli
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ctxscope.analysis.advice.finding import AdviceSettings, Ignore
from ctxscope.config.find import (
    OWN_FILE,
    PYPROJECT,
    TOOL_TABLE,
    display_name,
    nearest_config,
    parse_toml,
)
from ctxscope.config.keys import Budget, Config, Ignored, Measure, suggestion
from ctxscope.config.line_numbers import Keys, line_of, value_at
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.workspace.paths import git_root

_WORDINGS = {
    "list_type": "must be a list",
    "model_type": "must be a table",
    "string_type": "must be a string",
    "string_too_short": "is empty",
    "too_short": "is empty",
}


class FileLine(NamedTuple):
    path: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    text: str
    table: tuple[str, ...]
    """These keys lead to ctxscope's own table."""
    config: Config

    @property
    def name(self) -> str:
        return display_name(self.path)

    @property
    def ignores(self) -> list[Ignore]:
        home = self.path.parent
        folder = "".join(f"{name}/" for name in home.relative_to(git_root(home) or home).parts)
        return [Ignore(entry.rule, tuple(entry.path or ()), folder) for entry in self.config.ignore]

    def advice_settings(self, defaults: AdviceSettings) -> AdviceSettings:
        instructions, skill = self.config.long_instructions, self.config.long_skill
        return AdviceSettings(
            self.ignores,
            int(instructions.amount) if instructions else defaults.long_instructions,
            int(skill.amount) if skill else defaults.long_skill,
        )

    def place(self, *keys: str | int) -> FileLine:
        return FileLine(self.name, line_of(self.text, (*self.table, *keys)))

    def error(self, keys: Keys, problem: str) -> CtxscopeError:
        return CtxscopeError(f"{self.place(*keys)}: {problem}")


def find_config(directory: Path) -> ConfigFile | None:
    path = nearest_config(directory)
    return read_config(path) if path else None


def require_config(given: Path | None, *directories: Path) -> ConfigFile:
    """Return the file given, or else the first one found. It must have something to check."""
    file = read_config(given) if given else next(filter(None, map(find_config, directories)), None)
    if file is None:
        raise CtxscopeError(
            f"no budgets: there is no {OWN_FILE}, and no [tool.ctxscope] in a {PYPROJECT}, from "
            f"{directories[0]} up to the repository's root. `ctxscope init` writes some."
        )
    if not (file.config.budget or file.config.fail_on):
        raise CtxscopeError(f"no budgets in {file.name}. `ctxscope init` writes some.")
    return file


def read_config(path: Path) -> ConfigFile:
    path = path.parent.resolve() / path.name
    return config_from_text(path, parse_toml(path)[0])


def config_from_text(path: Path, text: str) -> ConfigFile:
    table = TOOL_TABLE if path.name == PYPROJECT else ()
    data = value_at(tomli.loads(text), table)
    try:
        return ConfigFile(path, text, table, Config.model_validate({} if data is None else data))
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one, and the spelling is the cause.
        error = min(invalid.errors(), key=lambda details: details["type"] != "extra_forbidden")
        place = FileLine(display_name(path), line_of(text, (*table, *error["loc"])))
        raise CtxscopeError(f"{place}: {one_line(_problem(error, table), 500)}") from None


def _problem(error: ErrorDetails, table: tuple[str, ...]) -> str:
    where = error["loc"]
    type_ = error["type"]
    key = next((step for step in reversed(where) if isinstance(step, str)), ".".join(table))
    if type_ == "extra_forbidden" and where[0] == "ignore":
        return f"unknown key {key!r}; {suggestion(key, Ignored.model_fields)}"
    if type_ == "extra_forbidden":
        return _unknown_key(key, in_budget=len(where) > 1)
    if type_ == "missing":
        return f"this budget needs a `{key}`: one of {', '.join(Measure)}"
    if type_ == "enum":
        noun, choices = ("measure", list(Measure)) if key == "measure" else ("kind", list(Kind))
        return f"unknown {noun} {error['input']!r}; {suggestion(str(error['input']), choices)}"
    if where == ("budget",):
        return f"each budget is a table that begins with [[{'.'.join((*table, key))}]]"
    problem = _WORDINGS.get(type_, error["msg"].removeprefix("Value error, "))
    return problem if key == "budget" and type_ == "value_error" else f"`{key}`: {problem}"


def _unknown_key(key: str, *, in_budget: bool) -> str:
    of_budget = [field.alias or name for name, field in Budget.model_fields.items()]
    if key == TOOL_TABLE[0]:
        return f"unknown key 'tool'; outside {PYPROJECT}, the keys go at the top level"
    if key in of_budget:
        return f"the key {key!r} belongs in a budget's table"
    if key in Config.model_fields:
        return f"the key {key!r} belongs at the top level, above the first budget"
    known = of_budget if in_budget else list(Config.model_fields)
    return f"unknown key {key!r}; {suggestion(key, known)}"
