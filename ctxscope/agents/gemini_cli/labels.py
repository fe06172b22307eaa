"""This module tells apart what the client joins into one text, by the marks that it leaves."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ctxscope.agents import base
from ctxscope.agents.gemini_cli.log.entries import SUMMARY_KEY
from ctxscope.model.enums import Action, Kind, Origin
from ctxscope.model.segment import HookEvent, Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire import gemini
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.workspace.paths import ProjectPaths, recorded_path

SESSION_CONTEXT = "session-context"
DISCOVERED = "discovered"
CLEARED = "<tool_output_masked>"
COLLAPSED = "\n... [Tool output collapsed from previous turn: "
DISCOVERY_START = "\n\n--- Newly Discovered Project Context ---\n"
DISCOVERY_END = "\n--- End Project Context ---"

_FILE_START = re.compile(r"^--- Context from: (.+) ---\n", re.MULTILINE)
_SHOWN_LINES = re.compile(r"\nIMPORTANT: .*\nStatus: Showing lines (\d{1,9})-(\d{1,9}) of ")
_MENTION = re.compile(r"\nContent from @(.+):\n")
_MENTIONS_START = "\n--- Content from referenced files ---"
_MENTIONS_END = "\n--- End of content ---"
_NOTICES = (
    "System: Potential loop detected",
    "System: Please continue",
    "System: You ",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
    "I ran the following shell command:\n",
)
_ACTIONS = {
    "read_file": Action.READ,
    "write_file": Action.EDIT,
    "replace": Action.EDIT,
    "run_shell_command": Action.RUN,
    "write_todos": Action.PLAN,
}
_SUBJECTS = ("command", "pattern", "dir_path", "name", "query", "prompt", "title")


class GeminiLabels(gemini.Labels):
    """Texts must come in order: an `@file` is named in the part before its content."""

    def __init__(self, paths: ProjectPaths, cwd: str | None, calls: Mapping[str, Json]) -> None:
        self._paths = paths
        self._cwd = cwd or ""
        self._calls = calls
        self._mentioned: tuple[str, str] | None = None

    def text(self, text: str, key: str) -> Sequence[Segment]:
        message = key.rpartition(":")[0]
        mentioned = self._mentioned
        self._mentioned = None
        if mentioned and mentioned[0] == message:
            return [self._attached(mentioned[1], text, key)]
        if key.startswith(SUMMARY_KEY):
            label = "State snapshot"
            return [Segment(id=key, kind=Kind.SUMMARY, label=label, origin=Origin.MODEL, text=text)]
        if text.startswith("<session_context>"):
            return list(self.with_files(text, wrapper_segment(SESSION_CONTEXT, "Session context")))
        if text.startswith(DISCOVERY_START):
            return self._discovered(text, key)
        if text.startswith("<hook_context>"):
            return [wrapper_segment(key, "Hook output", text)._replace(hook=HookEvent.OTHER)]
        if text.startswith(_NOTICES):
            return [wrapper_segment(key, one_line(text, 60), text)]
        if mention := _MENTION.fullmatch(text):
            self._mentioned = (message, mention[1])
        if mention or text in (_MENTIONS_START, _MENTIONS_END):
            return [wrapper_segment(key, "Around referenced files", text)]
        return super().text(text, key)

    def call(self, function: Json, key: str) -> ToolCall:
        plain = super().call(function, key)
        made = function if "args" in function else self._calls.get(plain.id, {})
        arguments = as_object(made.get("args"))
        file = as_text(arguments.get("file_path")) or as_text(arguments.get("absolute_path"))
        path = self._name(file) if file else None
        subject = next(filter(None, (as_text(arguments.get(name)) for name in _SUBJECTS)), "")
        is_mcp = plain.tool.startswith("mcp_")
        action = _ACTIONS.get(plain.tool, Action.OTHER)
        return plain._replace(
            action=action,
            skill=one_line(subject) if plain.tool == "activate_skill" else None,
            subagent=one_line(as_text(arguments.get("agent_name"))) or None
            if plain.tool == "invoke_agent"
            else None,
            command_line=subject if action is Action.RUN else "",
            server=plain.tool.split("_")[1] if is_mcp else None,
            path=path,
            subject=one_line(path or subject),
            todos=base.parse_todos(arguments.get("todos"), "description"),
        )

    def result(self, text: str, own: Segment) -> Sequence[Segment]:
        if text.startswith(CLEARED):
            label = f"Cleared: {own.label}"
            return [own._replace(kind=Kind.TOOL_OUTPUT, label=label, path=None, text=text)]
        if COLLAPSED in text[-200:]:
            return [own._replace(label=f"Collapsed: {own.label}", text=text)]
        at = text.rfind(DISCOVERY_START) if text.endswith(DISCOVERY_END) else -1
        written, added = (text, "") if at < 0 else (text[:at], text[at:])
        if own.call and own.path:
            own = own._replace(call=own.call._replace(lines=_lines(written)))
        elif own.call and text.startswith("<activated_skill "):
            own = own._replace(kind=Kind.SKILLS, label=f"Skill: {own.call.subject}")
        return [own._replace(text=written), *self._discovered(added, own.id)]

    def with_files(
        self, text: str, around: Segment, kind: Kind = Kind.INSTRUCTIONS
    ) -> Iterator[Segment]:
        """Yield each context file in a text, and copies of `around` for what lies between."""
        done = 0
        while start := _FILE_START.search(text, done):
            end = text.find(f"\n--- End of Context from: {start[1]} ---", start.end())
            if end < 0:
                break
            yield around._replace(text=text[done : start.end()])
            yield self.context_file(start[1], text[start.end() : end], kind)
            done = end
        if text[done:]:
            yield around._replace(text=text[done:])

    def context_file(self, path: str, text: str, kind: Kind) -> Segment:
        name = self._name(path)
        folder = recorded_path(name).parent.as_posix()
        return Segment(
            id=f"{kind}:{name}",
            kind=kind,
            label=one_line(name),
            origin=Origin.USER if recorded_path(name).is_absolute() else Origin.REPO,
            text=text,
            path=name,
            trigger=one_line(f"{folder}/**") if kind is Kind.RULES else None,
        )

    def _discovered(self, text: str, key: str) -> list[Segment]:
        """A file can be discovered again after a resume, so each copy is named for its place."""
        around = wrapper_segment(DISCOVERED, "Newly discovered context")
        found = self.with_files(text, around, Kind.RULES)
        return [segment._replace(id=f"{segment.id}:{key}") for segment in found]

    def _attached(self, file: str, text: str, key: str) -> Segment:
        path = self._name(file)
        return Segment(
            id=key, kind=Kind.FILES, label=one_line(path), origin=Origin.USER, text=text, path=path
        )

    def _name(self, path: str) -> str:
        path = well_formed(path)
        full = recorded_path(path)
        return self._paths.relative(
            path if full.is_absolute() else str(recorded_path(self._cwd) / full)
        )


def wrapper_segment(id_: str, label: str, text: str = "") -> Segment:
    """Label text that the client wrote itself."""
    return Segment(id=id_, kind=Kind.REMINDERS, label=label, origin=Origin.AGENT, text=text)


def _lines(text: str) -> tuple[int, int]:
    if shown := _SHOWN_LINES.match(text):
        return int(shown[1]), int(shown[2])
    return 1, text.removesuffix("\n").count("\n") + 1
