"""Older clients log what a reminder is about, and not the wording that they send it in.

This module writes a stand-in for such a record. It has what the log holds, an ellipsis for the
wording, and the wording's size. `tests/conformance/claude_code/measure_reminders.py` measures those
sizes on the real clients, and writes `reminder_sizes.json`.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.claude_code import facts
from ctxscope.agents.claude_code.facts import MessageLayout
from ctxscope.agents.claude_code.log import attachment_text
from ctxscope.agents.versions import numbers
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_texts, parse

SIZES_FILE = Path(__file__).with_name("reminder_sizes.json")
WORDING_KEY = "unloggedWording"
ELLIPSIS = "…"

_NAME_KEYS = (
    "filename", "path", "hookName", "agentType", "style", "newDate", "planFilePath", "level",
    "description", "taskId", "outputFilePath", "used", "total", "remaining",
)  # fmt: skip
_SWITCHES = ("reminderType", "commandMode", "status")
_FLAGS = ("planExists", "isInitial", "removedNames", "addedLines")


class MeasuredReminder(NamedTuple):
    since: str
    before_4_7: int
    from_4_7: int
    is_folded: bool
    """The client appends it to the tool result before it."""
    has_system_role: bool
    """The client sends it in a system message, to a model that takes those."""


def with_stand_in(record: Json, layout: MessageLayout) -> Json:
    """Return an attachment's record as a newer client would have logged it, or any other as is."""
    version = as_text(record.get("version"))
    if (
        "attachment" not in record
        or "rendered" in record
        or facts.LOGS_REMINDER_TEXT.holds(version)
    ):
        return record
    attachment = as_object(record["attachment"])
    measured = _measured(attachment, version)
    if not measured or not attachment_text.is_sent(attachment):
        return record
    is_system = measured.has_system_role and layout is MessageLayout.SYSTEM_ROLE
    return {
        **record,
        "rendered": [{"content": attachment_text.wrapped(text)} for text in stand_in(attachment)],
        "renderedRole": "system" if is_system else "user",
        "renderedBesideToolResult": not measured.is_folded,
        WORDING_KEY: (measured.before_4_7, measured.from_4_7),
    }


def variant(attachment: Json) -> str:
    """Name an attachment's type, and whatever else decides the wording that it gets."""
    kind = as_text(attachment.get("type"))
    switches = (as_text(attachment.get(key)) for key in _SWITCHES)
    flags = (key for key in _FLAGS if attachment.get(key))
    has_list = kind in ("todo_reminder", "task_reminder") and attachment.get("content")
    return " ".join(filter(None, (kind, *switches, *flags, "list" if has_list else "")))


def stand_in(attachment: Json) -> list[str]:
    """Return the texts that the client sends, with an ellipsis in place of its own words."""
    names = (str(attachment[key]) for key in _NAME_KEYS if attachment.get(key))
    opening = " ".join([ELLIPSIS, *(f"{name} {ELLIPSIS}" for name in names)])
    payload = "\n".join(_payload_lines(attachment))
    if attachment.get("type") == "file" and payload:
        return [opening, f"Result of calling the Read tool:\n{payload}"]
    return [f"{opening}:\n{payload}" if payload else opening]


def _payload_lines(attachment: Json) -> Iterator[str]:
    items = as_objects(attachment.get("content"))
    match attachment.get("type"):
        case "todo_reminder" if items:
            lines = (f"{n}. [{i.get('status')}] {i.get('content')}" for n, i in enumerate(items, 1))
            yield "[" + "\n".join(lines) + "]"
        case "task_reminder":
            yield from (f"#{i.get('id')}. [{i.get('status')}] {i.get('subject')}" for i in items)
        case "file":
            text = attachment_text.payload(attachment)
            yield from (f"{n}\t{line}" for n, line in enumerate(text.split("\n"), 1) if text)
        case _:
            removed = as_texts(attachment.get("removedNames"))
            yield from filter(None, (attachment_text.payload(attachment), *removed))


def _measured(attachment: Json, version: str) -> MeasuredReminder | None:
    """Take the nearest earlier version that was measured, and a like variant if need be."""
    sizes = _sizes()
    alike = (rows for name, rows in sizes.items() if name.split()[0] == attachment.get("type"))
    rows = sizes.get(variant(attachment)) or next(alike, None)
    if not rows:
        return None
    return next((row for row in reversed(rows) if numbers(row.since) <= numbers(version)), rows[0])


@cache
def _sizes() -> dict[str, list[MeasuredReminder]]:
    table = parse(SIZES_FILE.read_bytes())
    return {name: [MeasuredReminder(*row) for row in rows] for name, rows in table.items()}
