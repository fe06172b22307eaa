"""These functions read JSON of unknown shape. A value of the wrong type reads as empty."""

import json
from datetime import UTC, datetime
from typing import Any

import orjson

Json = dict[str, Any]

MAX_NESTING = 200
"""Deeper JSON is refused, so that nothing that walks it can exhaust the stack."""
_MAX_COUNT = 10**12
_NUMBERS = (int, float)


def parse(data: bytes) -> Any:
    """Decode JSON as JavaScript writes it, or raise ValueError."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # orjson refuses the lone surrogates that clients write when they cut a string.
        try:
            return json.loads(data.decode("utf-8-sig", "replace"))
        except RecursionError:
            raise ValueError("nested too deeply") from None


def too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return False
    return True


def to_display_json(value: object) -> str:
    """Write a value as providers show it to a model: strings bare, the rest as spaced JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_objects(value: object) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def as_texts(value: object) -> list[str]:
    return [item for item in as_list(value) if isinstance(item, str)]


def as_count(value: object) -> int:
    return int(value) if isinstance(value, _NUMBERS) and 0 <= value < _MAX_COUNT else 0


def as_usage_count(value: object) -> int:
    """Read a usage figure, which some gateways write as a string of digits."""
    if isinstance(value, str):
        return int(value) if value.isdecimal() and len(value) < len(str(_MAX_COUNT)) else 0
    return int(value) if isinstance(value, _NUMBERS) and 0 <= value < _MAX_COUNT else 0


def as_time(value: object) -> datetime | None:
    try:
        time = datetime.fromisoformat(as_text(value))
    except ValueError:
        return None
    if not 1970 < time.year < 9999:  # The ends of the range overflow when shown in local time.
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
