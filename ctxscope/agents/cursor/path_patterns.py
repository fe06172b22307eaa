"""This module turns a rule's `globs` into patterns in gitignore's syntax."""

import re

from ctxscope.agents.planning import one_or_many
from ctxscope.workspace.globs import alternatives

_PATTERN = re.compile(r"(?:\{[^{}]*\}|[^,])+")


def listed(value: object) -> list[str]:
    """Commas part patterns, except inside braces. People also write lists, valid or not."""
    texts = one_or_many(value)
    bare = (text[1:-1] if text[:1] + text[-1:] == "[]" else text for text in texts)
    patterns = (pattern.strip(" \t\r\n\"'") for text in bare for pattern in _PATTERN.findall(text))
    return list(filter(None, patterns))


def expanded(pattern: str, folder: str) -> list[str]:
    """Write one pattern for each choice in braces, from the root. `folder` is "" or ends in `/`."""
    return [_below(choice, folder) for choice in alternatives(pattern) or [pattern]]


def _below(pattern: str, folder: str) -> str:
    sign, rest = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    anywhere = "" if "/" in rest.rstrip("/") else "**/"
    return f"{sign}/{_escaped(folder)}{anywhere}{rest.removeprefix('./').lstrip('/')}"


def covering(folder: str) -> str:
    """Return the pattern for everything in a folder."""
    return f"/{_escaped(folder)}**"


def _escaped(folder: str) -> str:
    return re.sub(r"[][*?\\]", r"\\\g<0>", folder)
