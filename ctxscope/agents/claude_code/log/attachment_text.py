"""This module finds the text that an attachment record puts into a request."""

from ctxscope.wire.anthropic import blocks
from ctxscope.wire.json_values import (
    Json,
    as_list,
    as_object,
    as_objects,
    as_text,
    as_texts,
    to_display_json,
)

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
_SENT_ONLY_WITH_CONTENT = (
    "hook_success",
    "hook_additional_context",
    "skill_listing",
    "invoked_skills",
    "diagnostics",
)
_HOOKS_THAT_ADD_CONTEXT = ("SessionStart", "UserPromptSubmit")
_PAYLOAD_KEYS = (
    "addedLines",
    "addedBlocks",
    "prompt",
    "text",
    "snippet",
    "content",
    "planContent",
    "message",
)


def type_of(record: Json) -> str:
    return as_text(as_object(record.get("attachment")).get("type"))


def texts(record: Json) -> list[str]:
    """Return the exact wire text or, from a client that does not log it, the payload alone."""
    if "rendered" in record:
        return [as_text(b.get("text")) for b in _rendered(record) if b.get("type") == "text"]
    text = payload(as_object(record.get("attachment")))
    return [text] if text else []


def media(record: Json) -> list[Json]:
    """Return images and other blocks that are not text."""
    return [block for block in _rendered(record) if block.get("type") != "text"]


def wrapped(text: str) -> str:
    return f"{OPEN}\n{text}\n{CLOSE}"


def unwrapped(text: str) -> str:
    return text.removeprefix(f"{OPEN}\n").removesuffix(f"\n{CLOSE}")


def _rendered(record: Json) -> list[Json]:
    return [b for piece in as_objects(record.get("rendered")) for b in blocks(piece.get("content"))]


def is_sent(attachment: Json) -> bool:
    kind = attachment.get("type")
    if kind == "hook_success" and attachment.get("hookEvent") not in _HOOKS_THAT_ADD_CONTEXT:
        return False
    if kind in _SENT_ONLY_WITH_CONTENT:
        return any(attachment.get(key) for key in ("content", "skills", "files"))
    return kind not in _NEVER_SENT


def payload(attachment: Json) -> str:
    """Return the text that an attachment carries, without the client's wording around it."""
    kind = attachment.get("type")
    content = as_object(attachment.get("content"))
    if not is_sent(attachment):
        return ""
    if kind == "hook_blocking_error":
        return "\n".join(as_texts(list(as_object(attachment.get("blockingError")).values())))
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
