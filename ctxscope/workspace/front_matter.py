"""This module reads the YAML at the top of a Markdown file, as leniently as agents do."""

import json
import re
from typing import Any, NamedTuple

_OPENING = re.compile(r"\ufeff?---[^\S\n]*\n")
_CLOSING = re.compile(r"---\s*")
_FIELD = re.compile(r"^([A-Za-z_-]+):[ \t]+([^\r\n]+)(\r?)$", re.MULTILINE)
_SYNTAX = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_TABS = re.compile(r"^\t+", re.MULTILINE)


class FrontMatter(NamedTuple):
    fields: dict[str, Any]
    """Every scalar is a string, so `no` and dates stay as they were typed."""
    body: str
    unreadable: str = ""
    """This holds the block if it is not YAML even after repair."""


def parse(text: str) -> FrontMatter:
    """People write `globs: *.ts`, which is not YAML, so such values are quoted for a second try."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return FrontMatter({}, text)
    block = text[opening.end() : closing.start()]
    body = text[closing.end() :]
    fields = _load(block)
    if fields is None:
        quoted = _FIELD.sub(_quoted, block)
        fields = _load(_TABS.sub(lambda tabs: "  " * len(tabs[0]), quoted))
    return FrontMatter({}, body, block) if fields is None else FrontMatter(fields, body)


def _quoted(field: re.Match[str]) -> str:
    value = field[2]
    is_quoted = value[0] in "\"'" and value[-1] == value[0]
    is_list = value[0] == "[" and value[-1] == "]" and _load(field[0]) is not None
    if is_quoted or is_list or not _SYNTAX.search(value):
        return field[0]
    return f"{field[1]}: {json.dumps(value, ensure_ascii=False)}"


def _load(block: str) -> dict[str, Any] | None:
    import yaml

    try:
        fields = yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None
    found = fields.items() if isinstance(fields, dict) else ()
    return {key: value for key, value in found if value not in ("null", "~")}
