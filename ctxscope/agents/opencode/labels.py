"""This module labels texts, calls and results. A row says what each is, and marks say where."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ctxscope.agents.base import parse_todos
from ctxscope.agents.mcp_config import in_a_tool_name
from ctxscope.agents.opencode import bodies, entries, facts
from ctxscope.agents.opencode.entries import Entry, Input, Reply, View
from ctxscope.model.enums import Action, Kind, Origin
from ctxscope.model.result_layout import SHELL_LAYOUT, ResultLayout
from ctxscope.model.segment import Message, Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json, as_text
from ctxscope.wire.segments import LABEL_LENGTH
from ctxscope.workspace.paths import ProjectPaths, is_inside, recorded_path

FILE_HEADING = "Instructions from: {}\n"

_APPENDED_START = "\n\n<system-reminder>\n"
_APPENDED_END = "\n</system-reminder>"
_READ_LAYOUT = ResultLayout(separators=":")
_LINE_NUMBER = re.compile(r"^(\d{1,9}): ", re.MULTILINE)
_LISTS_A_FOLDER = re.compile(r"Read directory |<path>.*\n<type>directory<")
_NAMESPACE = re.compile(r"""\btools(?:\.([\w$]+)|\[["']([\w-]+)["']\])[.\[]""")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_ACTIONS = {
    "read": Action.READ,
    **dict.fromkeys(("edit", "write", "multiedit", "patch", "apply_patch"), Action.EDIT),
    **dict.fromkeys(("bash", "shell"), Action.RUN),
    "todowrite": Action.PLAN,
}
_SUBJECTS = ("command", "pattern", "url", "query", "id", "name", "description", "code")


class Labels:
    """These label one session, whose MCP servers are looked up only if a call needs them."""

    def __init__(
        self,
        paths: ProjectPaths,
        cwd: str,
        servers: Callable[[], Iterable[str]] = tuple,
        is_subagent: bool = False,
    ) -> None:
        self._paths = paths
        self._cwd = cwd
        self._servers = servers
        self._is_subagent = is_subagent

    def prompt(self, key: str, text: str) -> Segment:
        """Another model writes a subagent's prompts."""
        who, origin = ("Task", Origin.MODEL) if self._is_subagent else ("You", Origin.USER)
        own = notice(f"prompt:{key}", "", text)
        label = f"{who}: {one_line(text, LABEL_LENGTH)}"
        return own._replace(
            kind=Kind.PROMPT, label=label, origin=origin, typed=not self._is_subagent
        )

    def name(self, path: str) -> str:
        full = recorded_path(well_formed(path))
        if full.is_absolute() or not self._cwd:
            return self._paths.relative(well_formed(path))
        return self._paths.relative(str(recorded_path(self._cwd) / full))

    def messages(
        self, sent: Iterable[Entry], view: View, before: Entry | None = None
    ) -> tuple[Message, ...]:
        found = []
        for entry in sent:
            if isinstance(entry, Input):
                found.append(Message(entry.role, entry.segments))
            else:
                found += self._reply(entry, view, follows_text=isinstance(before, Input))
            before = entry
        return tuple(found)

    def _reply(self, reply: Reply, view: View, follows_text: bool) -> Iterator[Message]:
        labels = _ReplyLabels(self, reply)
        for message in bodies.messages(reply, view):
            split = Message(message["role"], anthropic.split(message, reply.key, labels))
            if split.role == "assistant":
                split = split._replace(
                    answers_text=follows_text,
                    output_tokens=reply.usage.output if reply.usage else None,
                    reasoning_tokens=reply.reasoning_tokens or None,
                )
            yield split

    def call(self, block: Json) -> ToolCall:
        def first(*keys: str) -> str:
            return well_formed(next(filter(None, (as_text(arguments.get(k)) for k in keys)), ""))

        tool, arguments = one_line(block["name"]), block["input"]
        action = _ACTIONS.get(tool, Action.OTHER)
        patched = _PATCHED.search(first("patchText"))
        file = patched[1] if patched else first("filePath", "path")
        path = self.name(file) if file and action in (Action.READ, Action.EDIT) else None
        is_delegated = tool in ("task", "subagent")
        return ToolCall(
            id=one_line(block["id"]),
            tool=tool,
            action=action,
            server=self._server(tool, first("code")),
            skill=one_line(first("id", "name")) or None if tool == "skill" else None,
            subagent=one_line(first("agent", "subagent_type")) or None if is_delegated else None,
            task=first("prompt") if is_delegated else "",
            command_line=first("command") if action is Action.RUN else "",
            path=path,
            subject=one_line(path or first(*_SUBJECTS)),
            todos=parse_todos(arguments.get("todos"), "content"),
            layout=_READ_LAYOUT if action is Action.READ else SHELL_LAYOUT,
        )

    def _server(self, tool: str, code: str) -> str | None:
        """A server's tool is named `server_tool`, or called from the code that `execute` runs."""
        if tool == "execute":
            named = (dotted or quoted for dotted, quoted in _NAMESPACE.findall(code))
            return next((name for name in named if name != facts.BUILT_IN_NAMESPACE), None)
        known = self._servers() if "_" in tool and tool not in _ACTIONS else ()
        fitting = (name for name in known if tool.startswith(f"{in_a_tool_name(name)}_"))
        return max(fitting, key=len, default=None)

    def instruction_file(self, path: str, text: str, kind: Kind, key: str = "") -> Segment:
        """A file can be sent again, so each later copy has the key of its place."""
        name = self.name(path)
        folder = recorded_path(name).parent.as_posix()
        return Segment(
            id=f"{kind}:{name}:{key}" if key else f"{kind}:{name}",
            kind=kind,
            label=one_line(name),
            origin=Origin.REPO if is_inside(name) else Origin.USER,
            text=well_formed(text),
            path=name,
            trigger=one_line(f"{folder}/**") if kind is Kind.RULES else None,
        )

    def nested_files(self, text: str, paths: Sequence[str], key: str) -> list[Segment]:
        """Split a text that starts with the first of these files, and ends with the last."""
        headings = [well_formed(FILE_HEADING.format(path)) for path in paths]
        segments = []
        for at, path in enumerate(paths):
            before, heading, text = text.partition(headings[at])
            if not heading:
                text = before
                break
            end = text.find(f"\n\n{headings[at + 1]}") if headings[at + 1 :] else -1
            content, text = (text, "") if end < 0 else (text[:end], text[end:])
            segments.append(notice(f"{key}:heading:{at}", "Name of a file", before + heading))
            segments.append(self.instruction_file(path, content, Kind.RULES, key))
        return [s for s in (*segments, notice(f"{key}:rest", "Instructions", text)) if s.text]

    def attached_file(self, key: str, path: str, text: str) -> Segment:
        name = self.name(path)
        label, text = one_line(name), well_formed(text)
        return Segment(
            id=key, kind=Kind.FILES, label=label, origin=Origin.USER, text=text, path=name
        )


class _ReplyLabels:
    def __init__(self, labels: Labels, reply: Reply) -> None:
        self._labels = labels
        self._results = {result.call["id"]: result for result in reply.results}
        self._loaded: Sequence[str] = ()

    def text(self, text: str, role: str) -> Sequence[Segment]:
        return [notice(role, "Text", text)]

    def call(self, block: Json) -> ToolCall:
        if block["type"] == "tool_use":
            return self._labels.call(block)
        result = self._results[block["tool_use_id"]]
        self._loaded = result.loaded
        return self._labels.call(result.call)._replace(failed=result.has_failed)

    def result(self, text: str, own: Segment) -> Sequence[Segment]:
        if text == entries.CLEARED:
            label = f"Cleared: {own.label}"
            return [own._replace(kind=Kind.TOOL_OUTPUT, label=label, path=None, text=text)]
        text, appended = self._apart(text, own.id)
        if own.path and _LISTS_A_FOLDER.match(text):
            own = own._replace(kind=Kind.TOOL_OUTPUT, path=None)
        elif own.call and own.path and (numbers := _LINE_NUMBER.findall(text)):
            own = own._replace(call=own.call._replace(lines=(int(numbers[0]), int(numbers[-1]))))
        elif own.call and own.call.skill and not own.call.failed:
            skill = own.call.skill
            own = own._replace(kind=Kind.SKILLS, label=f"Skill: {skill}", invoked_skill=skill)
        return [own._replace(text=text), *appended]

    def _apart(self, text: str, key: str) -> tuple[str, list[Segment]]:
        """Take off the instruction files that opencode 1 appends to a read."""
        if not self._loaded or not text.endswith(_APPENDED_END):
            return text, []
        start = text.find(_APPENDED_START + FILE_HEADING.format(self._loaded[0]))
        if start < 0:
            return text, []
        files = self._labels.nested_files(text[start : -len(_APPENDED_END)], self._loaded, key)
        return text[:start], [*files, notice(f"{key}:end", "End of the files", _APPENDED_END)]


def notice(id_: str, label: str, text: str) -> Segment:
    """Label text that the client wrote itself."""
    label, text = one_line(label, LABEL_LENGTH), well_formed(text)
    return Segment(id=id_, kind=Kind.REMINDERS, label=label, origin=Origin.AGENT, text=text)


def summary(id_: str, text: str) -> Segment:
    text = well_formed(text)
    return Segment(id=id_, kind=Kind.SUMMARY, label="Summary", origin=Origin.MODEL, text=text)


def skill_body(id_: str, name: str, text: str) -> Segment:
    body = notice(id_, f"Skill: {name}", text)
    return body._replace(kind=Kind.SKILLS, origin=Origin.USER, invoked_skill=one_line(name))
