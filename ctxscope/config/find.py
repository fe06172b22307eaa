"""This module finds the config and parses its TOML, without importing what validates it."""

import os
from pathlib import Path
from typing import Any

import tomli

from ctxscope.analysis.advice.finding import DEFAULT_SETTINGS, AdviceSettings
from ctxscope.config.line_numbers import value_at
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Session
from ctxscope.workspace.paths import ProjectPaths, git_root

_LARGEST_CONFIG = 4 << 20
OWN_FILE = "ctxscope.toml"
PYPROJECT = "pyproject.toml"
TOOL_TABLE = ("tool", "ctxscope")


def advice_settings(session: Session) -> AdviceSettings:
    """Use the session's own directory, or this one if that is on another machine."""
    setup = session.setup()
    return advice_settings_near(setup.files.directory if setup else Path.cwd())


def advice_settings_near(directory: Path) -> AdviceSettings:
    path = nearest_config(directory.absolute())
    if path is None:
        return DEFAULT_SETTINGS
    from ctxscope.config import load

    return load.read_config(path).advice_settings(DEFAULT_SETTINGS)


def nearest_config(directory: Path) -> Path | None:
    """Return the nearest config from a directory up to the root of its repository."""
    root = git_root(directory) or directory
    for folder in (directory, *directory.parents):
        own = folder / OWN_FILE
        shared = folder / PYPROJECT
        if os.path.lexists(own):
            return own
        if shared.is_file() and value_at(parse_toml(shared)[1], TOOL_TABLE) is not None:
            return shared
        if folder == root:
            break
    return None


def parse_toml(path: Path) -> tuple[str, dict[str, Any]]:
    if not os.path.isfile(path):
        raise CtxscopeError(f"cannot read the config {path}: it is not a file")
    try:
        if path.stat().st_size > _LARGEST_CONFIG:
            raise CtxscopeError(f"{display_name(path)} is larger than {_LARGEST_CONFIG >> 20} MiB")
        text = path.read_bytes().decode("utf-8-sig")
        return text, tomli.loads(text)
    except OSError as error:
        raise CtxscopeError(f"cannot read the config {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CtxscopeError(f"{display_name(path)} is not UTF-8, as TOML must be") from None
    except tomli.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1]
        is_bare_limit = line.lstrip().startswith(("max", "warn")) and '"' not in line
        hint = '; a limit such as "6k" or "10%" needs its quotes' if is_bare_limit else ""
        place = f"{display_name(path)}:{error.lineno}"
        raise CtxscopeError(f"{place}: not valid TOML: {error.msg}{hint}") from None
    except (ValueError, RecursionError) as error:
        raise CtxscopeError(f"{display_name(path)}: not valid TOML: {error}") from None


def display_name(path: Path) -> str:
    """Name a path from the repository's root or, outside one, from the current directory."""
    return ProjectPaths(str(git_root(path.parent) or Path.cwd())).relative(str(path))
