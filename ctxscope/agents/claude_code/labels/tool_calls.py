"""This module says what Claude Code's tools do, in terms that hold for any agent."""

import re

from ctxscope.agents import base
from ctxscope.model.enums import Action
from ctxscope.model.result_layout import ResultLayout
from ctxscope.model.segment import Todo, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.anthropic import server_of
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.workspace.paths import ProjectPaths

_ACTIONS = {
    "Read": Action.READ,
    "NotebookRead": Action.READ,
    "Edit": Action.EDIT,
    "MultiEdit": Action.EDIT,
    "NotebookEdit": Action.EDIT,
    "Write": Action.EDIT,
    "TodoWrite": Action.PLAN,
    "Bash": Action.RUN,
    "PowerShell": Action.RUN,
    "BashOutput": Action.WAIT,
    "TaskOutput": Action.WAIT,
    "AgentOutputTool": Action.WAIT,
}
_SUBAGENT_TOOLS = ("Task", "Agent")
_DEFAULT_SUBAGENT = "general-purpose"
RESULT_LAYOUT = ResultLayout(separators="\t→")
"""Older clients write an arrow after a line's number, and newer ones a tab."""
_SUBJECT_KEYS = (
    "command",
    "pattern",
    "url",
    "query",
    "skill",
    "description",
    "subject",
    "path",
    "task_id",
)
_NUMBERED_LINE = re.compile(r" *(\d{1,9})(?:\t|→|$)")


def describe_call(block: Json, paths: ProjectPaths) -> ToolCall:
    """Return the facts of a `tool_use` block."""
    tool = one_line(as_text(block.get("name")))
    arguments = as_object(block.get("input"))
    action = _ACTIONS.get(tool, Action.OTHER)
    file = as_text(arguments.get("file_path") or arguments.get("notebook_path"))
    path = paths.relative(well_formed(file)) if file and action is not Action.OTHER else None
    subject = next((as_text(arguments[key]) for key in _SUBJECT_KEYS if key in arguments), "")
    subagent = one_line(as_text(arguments.get("subagent_type"))) or _DEFAULT_SUBAGENT
    return ToolCall(
        id=one_line(as_text(block.get("id"))),
        tool=tool,
        action=action,
        server=server_of(tool),
        skill=one_line(subject).removeprefix("/") if tool == "Skill" else None,
        subagent=subagent if tool in _SUBAGENT_TOOLS else None,
        task=as_text(arguments.get("prompt")).strip() if tool in _SUBAGENT_TOOLS else "",
        command_line=as_text(arguments.get("command")) if action is Action.RUN else "",
        path=path,
        subject=one_line(path or subject),
        todos=_todos(tool, arguments),
        layout=RESULT_LAYOUT,
    )


def _todos(tool: str, arguments: Json) -> tuple[Todo, ...]:
    if tool == "TodoWrite":
        return base.parse_todos(arguments.get("todos"), "content")
    if tool not in ("TaskCreate", "TaskUpdate"):
        return ()
    (todo,) = base.parse_todos([arguments], "subject")
    return (todo._replace(key=one_line(str(arguments.get("taskId", "")))),)


def line_range(text: str) -> tuple[int, int] | None:
    """Return the first and last line of a file that a read's numbered output holds."""
    text = text.rstrip("\n")
    first = _NUMBERED_LINE.match(text)
    last = _NUMBERED_LINE.match(text, text.rfind("\n") + 1)
    if not first or not last:
        return None
    # A file that ends in a line feed is shown with one more, empty, line.
    ends_with_empty_line = last.end() == len(text) and last.start() > 0
    return int(first[1]), int(last[1]) - 1 if ends_with_empty_line else int(last[1])
