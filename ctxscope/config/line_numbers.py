"""No parser keeps the line on which TOML sets a key, so this module parses growing prefixes."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import tomli

Keys = Sequence[str | int]


def value_at(data: Any, keys: Keys) -> Any:
    """Return None if the value is not there."""
    try:
        for key in keys:
            data = data[key]
    except (LookupError, TypeError):
        return None
    return data


def line_of(text: str, keys: Keys) -> int:
    """Find the line of the statement that sets these keys, or as many of them as are set."""
    lines = [f"{line}\n" for line in text.split("\n")]
    whole = tomli.loads(text)
    while keys and value_at(whole, keys) is None:
        keys = keys[:-1]

    def is_set_by(line: int) -> bool:
        for end in range(line, len(lines)):
            try:
                return value_at(tomli.loads("".join(lines[:end])), keys) is not None
            except tomli.TOMLDecodeError:
                continue  # The prefix ends inside a value of several lines.
        return True

    return bisect_left(range(len(lines)), True, lo=1, key=is_set_by)
