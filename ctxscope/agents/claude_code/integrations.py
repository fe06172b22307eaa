"""This module says whether Claude Code's settings make it run ctxscope."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.base import Integration, IntegrationKind
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_texts
from ctxscope.workspace.paths import is_on_another_share

_PLUGIN_PREFIX = "ctxscope@"
_FIRST_WORD = re.compile(r"""\s*(?:&\s*)?(?:"([^"]*)"|'([^']*)'|(\S*))""")
_TURNED_OFF = "`disableAllHooks` in the settings turns it off"


def find(directory: Path) -> list[Integration]:
    settings = Settings(str(directory))
    line = _command_line(as_object(settings.value("statusLine")))
    is_ours = "ctxscope" in line and "statusline" in line
    status_line = Integration(IntegrationKind.STATUS_LINE, is_ours)
    if is_ours:
        status_line = status_line._replace(fault=_fault_of(line, settings))
    return [_hook(settings), status_line]


def _hook(settings: Settings) -> Integration:
    hooks = list(_own_hooks(settings))
    plugins = settings.table("enabledPlugins")
    if any(name.startswith(_PLUGIN_PREFIX) and is_on for name, is_on in plugins.items()):
        hooks.append(("compact", "ctxscope hook"))
    if not hooks:
        return Integration(IntegrationKind.HOOK, is_set_up=False)
    lines = {line for matcher, line in hooks if matcher in ("", "*") or "compact" in matcher}
    if not lines:
        fault: str | None = "its matcher leaves out `compact`, so it never runs after a compaction"
    else:
        fault = next(filter(None, (_fault_of(line, settings) for line in sorted(lines))), None)
    return Integration(IntegrationKind.HOOK, is_set_up=True, fault=fault)


def _own_hooks(settings: Settings) -> Iterator[tuple[str, str]]:
    """Yield the matcher and the command line of each SessionStart hook that runs ctxscope."""
    for table in settings.values("hooks"):
        for group in as_objects(as_object(table).get("SessionStart")):
            for line in map(_command_line, as_objects(group.get("hooks"))):
                if "ctxscope" in line and "hook" in line:
                    yield as_text(group.get("matcher")), line


def _command_line(entry: Json) -> str:
    """A line starts with PowerShell's `&` if no POSIX shell will read it."""
    command = as_text(entry.get("command"))
    arguments = as_texts(entry.get("args"))
    if arguments:
        return " ".join([f'& "{command}"', *arguments])
    is_for_powershell = entry.get("shell") == "powershell" and not command.startswith(("&", '"'))
    return f"& {command}" if is_for_powershell else command


def _fault_of(line: str, settings: Settings) -> str | None:
    """The command is only looked up, since a repository's settings can name any program."""
    if settings.value("disableAllHooks") is True:
        return _TURNED_OFF
    words = _FIRST_WORD.match(line)
    program = next(filter(None, words.groups()), "") if words else ""
    is_left_to_the_shell = bool(set(program) & set("$=%(\0"))
    if is_left_to_the_shell or is_on_another_share(Path(program), Path.home()):
        return None
    if not shutil.which(os.path.expanduser(program)):
        return "its program is not on the PATH"
    return _fault_on_windows(line.lstrip(), program) if sys.platform == "win32" else None


def _fault_on_windows(line: str, program: str) -> str | None:
    """The client gives a line to Git Bash where git is installed, and else to PowerShell."""
    if line.startswith("&"):
        return None
    is_quoted = line.startswith(("'", '"'))
    if not shutil.which("git"):
        return "PowerShell runs a quoted path only after `&`" if is_quoted else None
    if "\\" in program and not is_quoted:
        return "Git Bash drops the backslashes in its path, so write that with `/`"
    return None
