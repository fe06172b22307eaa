"""This module finds the names under which a segment's cost is booked."""

import re

from ctxscope.analysis.cost.attribution import Overhead, Role, Subject
from ctxscope.analysis.cost.command_names import CommandName, command_name
from ctxscope.model.enums import Action, ExtensionType
from ctxscope.model.segment import BlockType, Extension, Segment, ToolCall
from ctxscope.model.text import one_line
from ctxscope.workspace.projects import path_outside_worktree

_SKILL_FILE = re.compile(r"[/\\]([^/\\\s]{1,100})[/\\]SKILL\.md\b")
_LONGEST_PATH = 1000
_ROLES = {
    BlockType.CALL: Role.CALL,
    BlockType.RESULT: Role.RESULT,
    BlockType.SCHEMA: Role.LISTING,
}
_NO_COMMAND = CommandName("", False)


class Subjects:
    """This numbers the subjects of one thread, in the order that it meets them."""

    def __init__(self) -> None:
        self.numbers: dict[Subject, int] = {}
        self._commands: dict[str, CommandName] = {"": _NO_COMMAND}
        self._processes: dict[str, CommandName] = {}

    def number(self, subject: Subject) -> int:
        return self.numbers.setdefault(subject, len(self.numbers))

    def of_segment(self, segment: Segment) -> Subject:
        kind = segment.lasting_kind.value
        if segment.lists:
            listing = Subject(
                kind,
                Role.LISTING.value,
                is_built_in=segment.is_built_in,
                folder=skill_folder(segment.path or ""),
            )
            return _with_extension(listing, segment.lists)
        if segment.call:
            subject = self._of_call(segment.call, kind, _ROLES.get(segment.block_type, Role.OTHER))
            return subject._replace(path=_path(segment.path)) if segment.path else subject
        return Subject(kind, path=_path(segment.path), skill=segment.invoked_skill or "")

    def of_written_call(self, call: ToolCall) -> Subject:
        """The model's output is booked to the calls that it wrote."""
        return self._of_call(call, Overhead.OUTPUT.value, Role.CALL)

    def of_skills_named_in(self, call: ToolCall) -> list[Subject]:
        """One line of shell can read several skills. Its output stays with the command."""
        names = _SKILL_FILE.findall(call.command_line) if call.action is Action.RUN else ()
        return [Subject(Overhead.OUTPUT.value, skill=name) for name in dict.fromkeys(names)]

    def _of_call(self, call: ToolCall, kind: str, role: Role) -> Subject:
        command = self._command(call)
        action = Action.PLAN if call.todos else call.action
        is_a_pause = command.name == "sleep" and action is Action.RUN
        # Some agents use a skill by reading its file.
        skill = skill_folder(call.path or "") if action is Action.READ else ""
        subject = Subject(
            kind,
            role.value,
            Action.WAIT.value if is_a_pause else action.value,
            call.tool,
            *command,
            path=_path(call.path),
            skill=skill,
        )
        return _with_extension(subject, call.extension) if call.extension else subject

    def _command(self, call: ToolCall) -> CommandName:
        """A call that feeds or polls a process belongs to the command that started it."""
        if call.process and not call.command_line:
            return self._processes.get(call.process, _NO_COMMAND)
        if call.command_line not in self._commands:
            self._commands[call.command_line] = command_name(call.command_line)
        if call.process:
            self._processes[call.process] = self._commands[call.command_line]
        return self._commands[call.command_line]


def skill_folder(path: str) -> str:
    """Return the name of the folder that holds a skill's file, if the path is such a file."""
    found = path.endswith("SKILL.md") and _SKILL_FILE.search(f"/{path}")
    return found[1] if found else ""


def _with_extension(subject: Subject, extension: Extension) -> Subject:
    match extension.type:
        case ExtensionType.SERVER:
            return subject._replace(server=extension.name)
        case ExtensionType.SKILL:
            return subject._replace(skill=extension.name)
    return subject._replace(subagent=extension.name)


def _path(path: str | None) -> str:
    return path_outside_worktree(one_line(path, _LONGEST_PATH)) if path else ""
