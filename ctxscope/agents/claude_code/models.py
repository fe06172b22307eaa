"""This module says what the client does differently between models, and between versions."""

import re
from enum import Enum, auto

DEFAULT_MODEL = "claude-opus-5-5"
STANDARD_WINDOW = 200_000
LONG_WINDOW = 1_000_000
LONG_SUFFIX = "[1m]"

_GENERATION = re.compile(r"claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?")
_KEEPS_THINKING_FROM = (2, 0, 37)
_RECENT = (2, 1, 300)
"""Behaviour that was only observed in the current client is taken to start here."""


class MessageLayout(Enum):
    """The layout says where the client's own notices go."""

    SYSTEM_ROLE = auto()
    """They go in messages with the role `system`."""
    FOLDED = auto()
    """They go in user messages, inside a tool result where there is one."""


def generation(model: str) -> tuple[int, int] | None:
    """Return (4, 5) for `claude-sonnet-4-5-20250929`, and None for a model that is not Claude."""
    found = _GENERATION.search(model.lower())
    return (int(found[1]), int(found[2] or 0)) if found else None


def message_layout(model: str) -> MessageLayout:
    known = generation(model)
    return MessageLayout.FOLDED if known and known < (4, 8) else MessageLayout.SYSTEM_ROLE


def native_window(model: str) -> int | None:
    known = generation(model)
    if known is None:
        return None
    return LONG_WINDOW if known >= (4, 7) else STANDARD_WINDOW


def characters_a_token(model: str) -> int:
    """Return the client's own rough measure, by which it sets its caps."""
    return 4 if (generation(model) or (9, 9)) < (4, 7) else 3


def forgets_thinking(model: str, version: str) -> bool:
    """Say whether the API drops earlier thinking at each prompt. Later clients ask it not to."""
    known = generation(model) or (9, 9)
    is_old = known < (4, 5) or (known == (4, 5) and "opus" not in model)
    return is_old and () < _numbers(version) < _KEEPS_THINKING_FROM


def compacts_only_on_error(model: str, window: int, version: str) -> bool:
    """Say whether the client waits for the API to refuse a request, and has no threshold."""
    known = generation(model) or (9, 9)
    is_old = known <= (4, 5) or (known == (4, 6) and window > STANDARD_WINDOW)
    return is_old and _is_recent(version)


def drops_blank_text(version: str) -> bool:
    """Say whether a reply's blank text blocks are left out when it is sent again."""
    return _is_recent(version)


def keeps_last_round(version: str) -> bool:
    """Say whether a compaction leaves the last reply and its results as they were."""
    return _is_recent(version)


def _is_recent(version: str) -> bool:
    return not version or _numbers(version) >= _RECENT


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", version)))
