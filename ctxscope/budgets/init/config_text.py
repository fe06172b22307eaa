"""This module writes and edits a config's text, and keeps what its author wrote."""

import codecs
import re
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from ctxscope.config.line_numbers import value_at
from ctxscope.config.load import ConfigFile, config_from_text
from ctxscope.model.errors import CtxscopeError

_GITIGNORE_SYNTAX = re.compile(r"[\\*?\[]")


def parse(file: ConfigFile) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(file.text)
    except TOMLKitError as error:
        raise CtxscopeError(f"cannot rewrite {file.name}: {error}") from None


def pairs(keys: Mapping[str, object]) -> str:
    """Write a line for each key that has a value."""
    return tomlkit.dumps({key: value for key, value in keys.items() if value not in (None, [])})


def table(file: ConfigFile, name: str, comment: str, keys: Mapping[str, object]) -> str:
    return f"\n# {comment}\n[[{'.'.join((*file.table, name))}]]\n{pairs(keys)}"


def appended(file: ConfigFile, text: str) -> ConfigFile:
    is_ended = file.text.endswith("\n") or not file.text
    return config_from_text(file.path, file.text + ("" if is_ended else "\n") + text)


def with_key(file: ConfigFile, key: str, value: object) -> ConfigFile:
    document = parse(file)
    value_at(document, file.table)[key] = value
    return config_from_text(file.path, document.as_string())


def with_ignored(file: ConfigFile, rule: str, paths: Sequence[str]) -> ConfigFile:
    """`paths` start from the config's folder."""
    patterns = ["/" + _GITIGNORE_SYNTAX.sub(r"\\\g<0>", path) for path in paths]
    keys: dict[str, Any] = {"rule": rule, "path": patterns}
    document = parse(file)
    listed = value_at(document, (*file.table, "ignore"))
    if listed is None or isinstance(listed, AoT):
        comment = "These files had this fault when `init` ran. Mend one, then take it off the list."
        return appended(file, table(file, "ignore", comment, keys))
    entry = tomlkit.inline_table()
    entry.update(keys)
    listed.append(entry)
    return config_from_text(file.path, document.as_string())


def save(file: ConfigFile, text: str) -> None:
    """Keep the byte-order mark and the line endings that the file had."""
    if "\r\n" in file.text:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    try:
        has_mark = file.path.exists() and file.path.read_bytes().startswith(codecs.BOM_UTF8)
        file.path.write_bytes(text.encode("utf-8-sig" if has_mark else "utf-8", "replace"))
    except OSError as error:
        raise CtxscopeError(f"cannot write {file.path}: {error.strerror}") from None
