"""This module expands the paths that Windows's shells, unlike others, pass on as typed."""

import os
import sys
from typing import Any

import click


class UserPath(click.Path):
    """This is a path that may start with `~`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(with_home(value) if isinstance(value, str) else value, param, ctx)


def with_home(path: str) -> str:
    if sys.platform == "win32" and path.replace("\\", "/").partition("/")[0] == "~":
        return os.path.expanduser(path)
    return path


def matching(pattern: str) -> list[str]:
    """Return the paths that fit a pattern, or else the pattern itself, as a POSIX shell does."""
    if sys.platform == "win32" and not os.path.exists(pattern):
        from glob import glob

        # Brackets are common in the names of folders, and are no wildcard in cmd.
        return sorted(glob(pattern.replace("[", "[[]"), recursive=True)) or [pattern]  # noqa: PTH207
    return [pattern]
