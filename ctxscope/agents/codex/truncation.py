"""Codex cuts a tool's output after it stores it and before it sends it. So does this module."""

import math
from typing import NamedTuple

from ctxscope.wire.json_values import Json, as_objects, as_text

_BYTES_A_TOKEN = 4


class OutputLimit(NamedTuple):
    size: int
    in_bytes: bool = False
    """Older clients can measure in bytes. Otherwise the size is in tokens of four bytes."""


def rough_tokens(size: int) -> int:
    """Return the client's own measure of this many bytes."""
    return math.ceil(size / _BYTES_A_TOKEN)


def as_sent(output: object, limit: OutputLimit) -> object:
    if isinstance(output, str):
        return _cut(output, limit)
    if not isinstance(output, list):
        return output
    sent: list[Json] = []
    left = limit.size
    omitted = 0
    for part in as_objects(output):
        if "text" not in part:
            sent.append(part)
        elif not (text := as_text(part["text"])):
            continue
        elif left == 0:
            omitted += 1
        else:
            sent.append({**part, "text": _cut(text, limit._replace(size=left))})
            left = max(left - _measure(len(_encoded(text)), limit), 0)
    if omitted:
        sent.append({"type": "input_text", "text": f"[omitted {omitted} text items ...]"})
    return sent


def _cut(text: str, limit: OutputLimit) -> str:
    """Keep the start and the end, on character boundaries."""
    room = limit.size * (1 if limit.in_bytes else _BYTES_A_TOKEN)
    whole = _encoded(text)
    if len(whole) <= room:
        return text
    start = whole[: room // 2].decode(errors="ignore")
    end = whole[len(whole) - (room - room // 2) :].decode(errors="ignore")
    if limit.in_bytes:
        return f"{start}…{len(text) - len(start) - len(end)} chars truncated…{end}"
    return f"{start}…{_measure(len(whole) - room, limit)} tokens truncated…{end}"


def _measure(size: int, limit: OutputLimit) -> int:
    return size if limit.in_bytes else rough_tokens(size)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
