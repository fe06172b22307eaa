"""This module tells what the user typed from the other texts that are logged as the user's."""

import re

from ctxscope.agents.claude_code.labels.attachments import SKILL_FOLDER, skill_body
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Segment
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.wire.segments import LABEL_LENGTH
from ctxscope.workspace.paths import ProjectPaths

_TAGGED = {
    "bash-input": (Kind.HISTORY, Origin.USER, "Shell command"),
    "bash-stdout": (Kind.TOOL_OUTPUT, Origin.TOOL, "Shell output"),
    "local-command-stdout": (Kind.REMINDERS, Origin.AGENT, "Command output"),
    "local-command-stderr": (Kind.REMINDERS, Origin.AGENT, "Command output"),
    "local-command-caveat": (Kind.REMINDERS, Origin.AGENT, "Command caveat"),
    "ide_opened_file": (Kind.REMINDERS, Origin.AGENT, "File open in the editor"),
    "ide_selection": (Kind.REMINDERS, Origin.TOOL, "Selection in the editor"),
    "ide_diagnostics": (Kind.REMINDERS, Origin.TOOL, "Editor diagnostics"),
    "task-notification": (Kind.TOOL_OUTPUT, Origin.TOOL, "Background task report"),
    "teammate-message": (Kind.TOOL_OUTPUT, Origin.TOOL, "Message from another agent"),
    "user-prompt-submit-hook": (Kind.REMINDERS, Origin.TOOL, "Hook: UserPromptSubmit"),
}
_LEADING_TAG = re.compile(r"\s*<([\w-]+)[ >]")
_COMMAND_NAME = re.compile(r"<command-name>/?(.*?)</command-name>")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_INTERRUPTED = "[Request interrupted by user"


def command_name(text: str) -> str | None:
    """Return the slash command that a text stands for."""
    name = _COMMAND_NAME.search(text) if text.startswith("<command-") else None
    return one_line(name[1]) if name else None


def as_typed(text: str) -> str:
    """Return a prompt as it was typed. The log holds a slash command as tags."""
    if not (name := command_name(text)):
        return text
    arguments = _COMMAND_ARGUMENTS.search(text)
    return f"/{name} {arguments[1] if arguments else ''}".strip()


def label(record: Json, text: str, invoked: str | None, paths: ProjectPaths) -> Segment:
    """Label one text of a user record. `invoked` names a skill or command whose body is due."""
    is_due = invoked and not text.startswith(("<local-command-", "<system-reminder>"))
    if record.get("isMeta") and (is_due or SKILL_FOLDER.match(text)):
        return skill_body(invoked, text, paths)
    kind, origin, name = _classify(record, text)
    return Segment(
        id=f"message:{one_line(as_text(record.get('uuid')))}",
        kind=kind,
        label=name,
        origin=origin,
        text=text,
        is_command=text.lstrip().startswith("<command-"),
        typed=kind is Kind.PROMPT and origin is Origin.USER,
    )


def _classify(record: Json, text: str) -> tuple[Kind, Origin, str]:
    start = one_line(as_typed(text), LABEL_LENGTH)
    if record.get("isCompactSummary"):
        return Kind.SUMMARY, Origin.MODEL, "Compaction summary"
    sender = as_text(as_object(record.get("origin")).get("kind"))
    tag = _LEADING_TAG.match(text)
    if sender != "human" and tag and tag[1] in _TAGGED and f"</{tag[1]}>" in text:
        return _TAGGED[tag[1]]
    if record.get("isMeta") or text.startswith(_INTERRUPTED):
        return Kind.REMINDERS, Origin.AGENT, one_line(text.removeprefix("<system-reminder>"), 60)
    if sender not in ("", "human"):
        return Kind.TOOL_OUTPUT, Origin.TOOL, one_line(f"{sender}: {start}", LABEL_LENGTH)
    if record.get("isSidechain"):
        return Kind.PROMPT, Origin.MODEL, f"Task: {start}"
    return Kind.PROMPT, Origin.USER, f"You: {start}"
