"""This module says what a Codex tool call does. Codex reads files with shell commands."""

import posixpath
import re
from contextlib import suppress

from ctxscope.agents import base
from ctxscope.agents.codex import facts
from ctxscope.model.enums import Action
from ctxscope.model.result_layout import ResultLayout
from ctxscope.model.segment import ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_texts, parse
from ctxscope.workspace.paths import ProjectPaths, recorded_path

_SHELL_TOOLS = ("shell", "shell_command", "local_shell", "exec_command", "exec")
_WAITING_TOOLS = ("wait", "wait_agent")
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d{1,20})$", re.MULTILINE)
_PATCHED = re.compile(r"\*\*\* (?:Add|Update|Delete) File: ([^\n\\]+)")
_IN_A_SCRIPT = re.compile(r"""\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*+")""")
_PLAIN_READ = re.compile(
    r"""(?:cat|sed -n ['"]?\d+,\d+p['"]?) ['"]?([^\s'"|;&<>*-][^\s'"|;&<>*]*)['"]?"""
)
_RANGE = re.compile(r"""sed -n ['"]?(\d{1,9}),(\d{1,9})p""")
_STATUS = re.compile(r"Script \w+\nWall time .*\nOutput:\n")


_RUNNER_HEADER = re.compile(r"(?:[A-Z][^\n]{0,500}+\n){1,6}?Output:\n")


def layout_of_output(text: str) -> ResultLayout:
    """The runner's header says how long a command took, so two copies of a file differ in it."""
    header = _RUNNER_HEADER.match(text)
    return ResultLayout(body_start=header.end() if header else 0)


def running_process(text: str) -> str | None:
    """Return the id under which a command runs on, if the runner's header gives one."""
    found = _STILL_RUNNING.search(text, 0, layout_of_output(text).body_start)
    return found[1] if found else None


def is_status(text: str) -> bool:
    return bool(_STATUS.fullmatch(text))


def describe(item: Json, call: ToolCall, event: Json, cwd: str, paths: ProjectPaths) -> ToolCall:
    """`event` is the client's own account of the command, where the rollout has one."""
    given = as_text(item.get("input") or item.get("arguments"))
    arguments = as_object(_decoded(given) or item.get("action"))
    folder = as_text(arguments.get("workdir")) or cwd
    if "*** Begin Patch" in given and (patched := _PATCHED.search(given)):
        path = _located(patched[1], folder, paths)
        return call._replace(action=Action.EDIT, path=path, subject=one_line(path))
    if call.tool == "update_plan":
        return call._replace(
            action=Action.PLAN, todos=base.parse_todos(arguments.get("plan"), "step")
        )
    if call.tool == "write_stdin":
        action = Action.OTHER if arguments.get("chars") else Action.WAIT
        return call._replace(action=action, process=one_line(str(arguments.get("session_id"))))
    if call.tool in _WAITING_TOOLS:
        return call._replace(action=Action.WAIT)
    if call.tool == "spawn_agent":
        role = one_line(as_text(arguments.get("agent_type")))
        return call._replace(subagent=role or facts.DEFAULT_ROLE)
    command = _command(arguments, given)
    if call.tool not in _SHELL_TOOLS or not command:
        return call
    failed = event.get("exit_code") not in (0, None)
    call = call._replace(
        action=Action.RUN, subject=one_line(command), command_line=command, failed=failed
    )
    if not (file := _file_read(command, event)):
        return call
    ranges = _RANGE.findall(command)
    lines = (int(ranges[0][0]), int(ranges[0][1])) if len(ranges) == 1 else None
    return call._replace(action=Action.READ, path=_located(file, folder, paths), lines=lines)


def _decoded(text: str) -> object:
    with suppress(ValueError):
        return parse(text.encode(errors="replace"))
    return None


def _command(arguments: Json, script: str) -> str:
    command = arguments.get("cmd") or arguments.get("command")
    if words := as_texts(command):
        return words[-1] if words[1:2] in (["-lc"], ["-c"]) else " ".join(words)
    in_script = [as_text(_decoded(quoted)) for quoted in _IN_A_SCRIPT.findall(script)]
    return as_text(command) or "; ".join(in_script)


def _file_read(command: str, event: Json) -> str | None:
    """Return the file that a command prints, if it does nothing else."""
    if steps := as_objects(event.get("parsed_cmd")):
        files = {as_text(step.get("path")) if step.get("type") == "read" else "" for step in steps}
        return files.pop() if len(files) == 1 else None
    plain = _PLAIN_READ.fullmatch(command)
    return plain[1] if plain else None


def _located(file: str, folder: str, paths: ProjectPaths) -> str:
    full = recorded_path(well_formed(folder)) / well_formed(file)
    return paths.relative(posixpath.normpath(full.as_posix()))
