"""This module finds the text that an attachment record puts into a request."""

from ctxscope.wire.anthropic import blocks
from ctxscope.wire.json_values import Json, as_list, as_object, as_objects, as_text, to_display_json

OPEN = "<system-reminder>"
CLOSE = "</system-reminder>"

_NEVER_SENT = (
    "prompt_snapshot",
    "command_permissions",
    "deferred_tools_record",
    "hook_non_blocking_error",
    "hook_system_message",
    "hook_cancelled",
)
_HOOKS_THAT_ADD_CONTEXT = ("SessionStart", "UserPromptSubmit")
_PAYLOAD_KEYS = ("addedLines", "addedBlocks", "prompt", "text", "snippet", "content")


def type_of(record: Json) -> str:
    return as_text(as_object(record.get("attachment")).get("type"))


def texts(record: Json) -> list[str]:
    """Return the exact wire text or, from a client that does not log it, the payload alone."""
    if "rendered" in record:
        return [as_text(b.get("text")) for b in _rendered(record) if b.get("type") == "text"]
    payload = _payload(as_object(record.get("attachment")))
    return [payload] if payload else []


def media(record: Json) -> list[Json]:
    """Return images and other blocks that are not text."""
    return [block for block in _rendered(record) if block.get("type") != "text"]


def unwrapped(text: str) -> str:
    return text.removeprefix(f"{OPEN}\n").removesuffix(f"\n{CLOSE}")


def _rendered(record: Json) -> list[Json]:
    return [b for piece in as_objects(record.get("rendered")) for b in blocks(piece.get("content"))]


def _payload(attachment: Json) -> str:
    kind = attachment.get("type")
    content = as_object(attachment.get("content"))
    if kind in _NEVER_SENT:
        return ""
    if kind == "hook_success" and attachment.get("hookEvent") not in _HOOKS_THAT_ADD_CONTEXT:
        return ""
    if kind == "file":
        return as_text(as_object(content.get("file")).get("content"))
    if kind == "nested_memory":
        return as_text(content.get("content"))
    if kind == "diagnostics":
        files = as_objects(attachment.get("files"))
        found = (diagnostic for file in files for diagnostic in as_objects(file.get("diagnostics")))
        return "\n".join(as_text(diagnostic.get("message")) for diagnostic in found)
    if listed := as_objects(attachment.get("skills") or attachment.get("files")):
        return "\n\n".join(as_text(item.get("content")) for item in listed)
    value = next((attachment[key] for key in _PAYLOAD_KEYS if attachment.get(key)), "")
    return "\n".join(map(_line, as_list(value) or [value]))


def _line(item: object) -> str:
    """A to-do or a text block is sent as its words, not as the JSON that the log keeps."""
    if isinstance(item, dict):
        return as_text(item.get("subject") or item.get("content") or item.get("text"))
    return to_display_json(item)
