"""This module says what each of the client's tools does."""

import re
from collections.abc import Callable, Iterator

from ctxscope.model.enums import Action
from ctxscope.model.segment import Todo, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire import chat_completions
from ctxscope.wire.json_values import Json, as_count, as_list, as_text

_ACTIONS = {
    "view": Action.READ,
    **dict.fromkeys(("create", "edit", "apply_patch"), Action.EDIT),
    **dict.fromkeys(("bash", "powershell"), Action.RUN),
    **dict.fromkeys(("read_bash", "read_powershell", "read_agent"), Action.WAIT),
}
_SUBJECTS = ("command", "pattern", "skill", "url", "description", "query", "intent")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_RUNS_ON = re.compile(r"<command started in background with shellId: ([^>\s]+)>")

_STRING = r"'(?:[^']|'')*+'"
_STATEMENT = re.compile(rf"(?:{_STRING}|[^;'])++")
_INSERT = re.compile(
    r"\s*insert\s+(?:or\s+\w+\s+)?into\s+todos\s*\(([^()]*)\)\s*values", re.IGNORECASE
)
_UPDATE = re.compile(
    r"\s*update\s+todos\s+set\s+status\s*=\s*'(\w+)'.*?\bwhere\s+id\b", re.IGNORECASE | re.DOTALL
)
_ROW = re.compile(rf"\(((?:{_STRING}|[^()'])*+)\)")
_VALUE = re.compile(rf"{_STRING}|[^,'\s]+")


def arguments(request: Json) -> Json:
    return chat_completions.arguments(request.get("arguments"))


def describe(request: Json, name_path: Callable[[str], str]) -> ToolCall:
    tool = one_line(as_text(request.get("name")))
    given = arguments(request)
    action = _ACTIONS.get(tool, Action.OTHER)

    def text(key: str) -> str:
        return well_formed(as_text(given.get(key)))

    patched = _PATCHED_FILE.search(text("input"))
    file = patched[1] if patched else text("path") if action in (Action.READ, Action.EDIT) else ""
    path = name_path(file) if file else None
    return ToolCall(
        id=one_line(as_text(request.get("toolCallId"))),
        tool=tool,
        action=action,
        server=one_line(as_text(request.get("mcpServerName"))) or None,
        skill=one_line(text("skill")) or None if tool == "skill" else None,
        subagent=one_line(text("agent_type")) or None if tool == "task" else None,
        task=text("prompt") if tool == "task" else "",
        command_line=text("command") if action is Action.RUN else "",
        process=one_line(text("shellId")) or None,
        path=path,
        subject=one_line(path or next(filter(None, map(text, _SUBJECTS)), "")),
        todos=tuple(_todos(text("query"))) if tool == "sql" else (),
    )


def with_result(call: ToolCall, request: Json, text: str, failed: bool) -> ToolCall:
    """The client reports a file that is too large to show as a success."""
    if call.action is not Action.READ:
        runs_on = _RUNS_ON.match(text)
        return call._replace(failed=failed, process=runs_on[1] if runs_on else call.process)
    if failed or text.startswith("File too large to read at once"):
        return call._replace(failed=True)
    first = as_count(next(iter(as_list(arguments(request).get("view_range"))), 1)) or 1
    return call._replace(lines=(first, first + text.removesuffix("\n").count("\n")))


def _todos(query: str) -> Iterator[Todo]:
    """The model keeps its to-do list in a SQL table. This reads the two usual statements."""
    for statement in _STATEMENT.findall(query):
        if insert := _INSERT.match(statement):
            columns = [column.strip().lower() for column in insert[1].split(",")]
            for values in _ROW.findall(statement, insert.end()):
                row = dict(zip(columns, map(_unquoted, _VALUE.findall(values)), strict=False))
                is_open = row.get("status") != "done"
                yield Todo(one_line(row.get("title", "")), is_open, row.get("id", ""))
        elif update := _UPDATE.match(statement):
            for key in re.findall(_STRING, statement[update.end() :]):
                yield Todo("", update[1] != "done", _unquoted(key))


def _unquoted(value: str) -> str:
    return value[1:-1].replace("''", "'") if value.startswith("'") else value
