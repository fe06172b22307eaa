"""This module reads the output of the client's own `/context`, where a log holds it."""

import re
from typing import NamedTuple

from ctxscope.model.document import UnseenPiece
from ctxscope.wire.json_values import Json, as_count, as_object, as_text

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_AMOUNT = r"(\d{1,9}(?:\.\d{1,3})?[kmKM]?)"
_HEADLINE = re.compile(
    rf"(?<!\S)(\S{{1,200}})(?: · |\s+\*\*Tokens:\*\* ){_AMOUNT} ?/ ?{_AMOUNT}(?: tokens)? \("
)
_LONGEST_READ = 20_000
_UNITS = {"k": 1_000, "m": 1_000_000}
_BUFFER = "Autocompact buffer"
_HEAD_ROWS = {
    "System tools": "tools",
    "MCP tools": "mcp-tools",
    "Custom agents": "subagents",
    "System prompt": "system",
    "Memory files": "instructions",
}
_ROW = re.compile(rf"({'|'.join([*_HEAD_ROWS, _BUFFER])})(?:: | \| ){_AMOUNT}")


class ContextReport(NamedTuple):
    offset: int
    model: str
    window: int
    """Newer clients give the window at which they compact, which can be less than the model's."""
    threshold: int | None
    head: tuple[UnseenPiece, ...]


def read(offset: int, record: Json) -> ContextReport | None:
    content = record.get("content") or as_object(record.get("message")).get("content")
    text = _COLOUR_CODE.sub("", as_text(content)[:_LONGEST_READ])
    figures = as_object(record.get("contextUsage"))
    headline = _HEADLINE.search(text)
    model = as_text(figures.get("model")) or (headline[1] if headline else "")
    window = as_count(figures.get("raw_max_tokens")) or (_tokens(headline[3]) if headline else 0)
    if not window:
        return None
    rows = {name: _tokens(amount) for name, amount in reversed(_ROW.findall(text))}
    head = tuple(
        UnseenPiece(name, f"{row}, as /context gave", rows[row])
        for row, name in _HEAD_ROWS.items()
        if row in rows
    )
    buffer = rows.get(_BUFFER, 0)
    return ContextReport(
        offset, model, window, window - buffer if 0 < buffer < window else None, head
    )


def _tokens(amount: str) -> int:
    return round(float(amount.rstrip("kmKM")) * _UNITS.get(amount[-1].lower(), 1))
