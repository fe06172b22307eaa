"""This module tells what the user typed from the other texts that are logged as the user's."""

import re

from ctxscope.agents.claude_code.labels.attachments import SKILL_FOLDER, skill_body
from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import HookEvent, Segment
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.wire.segments import LABEL_LENGTH
from ctxscope.workspace.paths import ProjectPaths

_TAGGED = {
    "bash-input": (Kind.HISTORY, Origin.USER, "Shell command"),
    "bash-stdout": (Kind.TOOL_OUTPUT, Origin.TOOL, "Shell output"),
    "bash-stderr": (Kind.TOOL_OUTPUT, Origin.TOOL, "Shell output"),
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
_LOCAL_COMMAND = "<command-name>"
"""A command that the client runs by itself, such as /clear, has this tag first."""
_NOTICES = (
    "[Request interrupted by user",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "Unknown slash command:",
    "Unknown skill:",
)
_AFTER_TOOL_SEARCH = "Tool loaded."
_BEFORE_PLAN = "Implement the following plan:\n"
_PLAN_IN_RESULT = re.compile(r"^## Approved Plan.*\n", re.MULTILINE)
_REFUSAL = re.compile(r"The user doesn't want to [^\n]{0,300} the user said:\n")
_AFTER_FEEDBACK = "\n\nNote: The user's next message"


def command_name(text: str) -> str | None:
    """Return the slash command that a text stands for."""
    name = _COMMAND_NAME.search(text) if text.startswith("<command-") else None
    return one_line(name[1]) if name else None


def as_typed(text: str) -> str:
    """Return a prompt as it was typed. The log holds a slash command as tags."""
    name = command_name(text)
    return f"/{name} {_arguments(text)}".strip() if name else text


def _arguments(text: str) -> str:
    found = _COMMAND_ARGUMENTS.search(text)
    return found[1].strip() if found else ""


def with_users_answer(result: Segment, plan: str) -> Segment:
    """The user can approve a plan or refuse a call. `plan` is the one that the call proposed."""
    if not result.call or result.call.server:  # A server could forge the client's wording.
        return result
    if result.call.failed and (refusal := _REFUSAL.match(result.text)):
        feedback = result.text[refusal.end() :].partition(_AFTER_FEEDBACK)[0].strip()
        return result._replace(typed=bool(feedback), unwrapped=feedback)
    if result.call.tool == "ExitPlanMode" and not result.call.failed:
        heading = _PLAN_IN_RESULT.search(result.text)
        return result._replace(plan=result.text[heading.end() :] if heading else plan or None)
    return result


def label(record: Json, text: str, invoked: str | None, paths: ProjectPaths) -> Segment:
    """Label one text of a user record. `invoked` names a skill or command whose body is due."""
    is_due = invoked and not text.startswith(("<local-command-", "<system-reminder>"))
    if record.get("isMeta") and (is_due or SKILL_FOLDER.match(text)):
        return skill_body(invoked, text, paths)
    kind, origin, name = _classify(record, text)
    segment = Segment(
        id=f"message:{one_line(as_text(record.get('uuid')))}",
        kind=kind,
        label=name,
        origin=origin,
        text=text,
        hook=HookEvent.OTHER if name.startswith("Hook: ") else None,
    )
    if kind is Kind.PROMPT and (plan := _plan(record, text)):
        label = f"Approved plan: {one_line(plan.lstrip('# '), LABEL_LENGTH)}"
        return segment._replace(label=label, origin=Origin.MODEL, plan=plan)
    if kind is not Kind.PROMPT or origin is not Origin.USER:
        return segment
    if command := command_name(text.lstrip()):
        arguments = _arguments(text)
        if arguments or not text.lstrip().startswith(_LOCAL_COMMAND):
            return segment._replace(command=command, typed=bool(arguments), unwrapped=arguments)
        return segment
    return segment._replace(typed=True)


def _plan(record: Json, text: str) -> str:
    """After plan mode, the client can start afresh and send the model's plan as the user's."""
    if plan := as_text(record.get("planContent")):
        return well_formed(plan).strip()
    return text.removeprefix(_BEFORE_PLAN).strip() if text.startswith(_BEFORE_PLAN + "\n") else ""


def _answers(record: Json) -> bool:
    return any(block.get("type") == "tool_result" for block in content_of(record))


def _classify(record: Json, text: str) -> tuple[Kind, Origin, str]:
    start = one_line(as_typed(text), LABEL_LENGTH)
    if record.get("isCompactSummary"):
        return Kind.SUMMARY, Origin.MODEL, "Compaction summary"
    sender = as_text(as_object(record.get("origin")).get("kind"))
    tag = _LEADING_TAG.match(text)
    if sender != "human" and tag and tag[1] in _TAGGED and f"</{tag[1]}>" in text:
        return _TAGGED[tag[1]]
    is_notice = text.startswith(_NOTICES)
    if (
        record.get("isMeta")
        or is_notice
        or (text.strip() == _AFTER_TOOL_SEARCH and _answers(record))
    ):
        return Kind.REMINDERS, Origin.AGENT, one_line(text.removeprefix("<system-reminder>"), 60)
    if sender not in ("", "human"):
        return Kind.TOOL_OUTPUT, Origin.TOOL, one_line(f"{sender}: {start}", LABEL_LENGTH)
    if record.get("isSidechain"):
        return Kind.PROMPT, Origin.MODEL, f"Task: {start}"
    return Kind.PROMPT, Origin.USER, f"You: {start}"
