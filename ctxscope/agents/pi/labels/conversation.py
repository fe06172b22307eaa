"""This module labels what the user, the model and the tools wrote."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import count

from ctxscope.agents.pi.labels import system_prompt
from ctxscope.agents.pi.log import blocks, locations
from ctxscope.agents.pi.messages import SentMessage, Source
from ctxscope.agents.pi.models import Format, Model
from ctxscope.model.enums import Action, Kind, Origin
from ctxscope.model.segment import BlockType, Message, Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire import anthropic, responses
from ctxscope.wire.json_values import (
    Json,
    as_count,
    as_object,
    as_text,
    as_usage_count,
    compact_json,
)
from ctxscope.wire.segments import LABEL_LENGTH
from ctxscope.workspace.paths import ProjectPaths, recorded_path

_ACTIONS = {
    "read": Action.READ,
    "edit": Action.EDIT,
    "write": Action.EDIT,
    "bash": Action.RUN,
    "powershell": Action.RUN,
}
_SUBJECTS = ("command", "pattern", "path", "query", "task", "code")
_SERVER_IN_A_SCRIPT = re.compile(r"\btools\.mcp__(\w{1,200}?)__")
_READ_ENDING = re.compile(r"\n\n\[(?:Showing lines |\d+ more lines in file)[^\n]*\]\Z")
_SKILL_START = re.compile(r'<skill name="([^"\n]+)" location="([^"\n]+)">\n')
_FILE_START = re.compile(r'<file name="([^"\n]+)">')
_OTHERS = {
    Source.COMPACTION: (Kind.SUMMARY, Origin.MODEL, "Compaction summary"),
    Source.BRANCH: (Kind.SUMMARY, Origin.MODEL, "Summary of a branch that was left"),
    Source.SHELL: (Kind.TOOL_OUTPUT, Origin.TOOL, "You ran:"),
    Source.EXTENSION: (Kind.REMINDERS, Origin.AGENT, "Extension message:"),
    Source.TOOL: (Kind.REMINDERS, Origin.AGENT, "Before a tool's images"),
}


class Labeller:
    """This labels the messages of one session."""

    def __init__(self, paths: ProjectPaths, cwd: str) -> None:
        self.paths = paths
        self._cwd = cwd

    def messages(self, sent: Sequence[SentMessage], model: Model) -> tuple[Message, ...]:
        """Reasoning is sent again, but OpenAI drops what came before the newest prompt."""
        newest = max((at for at, m in enumerate(sent) if m.source is Source.USER), default=0)
        calls: dict[str, tuple[ToolCall, Json]] = {}
        made = []
        for at, message in enumerate(sent):
            content = {"role": message.role, "content": message.blocks}
            segments = anthropic.split(content, message.key, _Labels(self, message, calls))
            if model.format is not Format.MESSAGES:
                segments = tuple(_with_compact_arguments(segments, message))
            if model.format is Format.RESPONSES and at < newest:
                segments = tuple(
                    s for s in segments if s.block_type is not BlockType.HIDDEN_THINKING
                )
            output, reasoning = (
                as_usage_count(message.usage.get(k)) for k in ("output", "reasoning")
            )
            made.append(
                Message(
                    role=message.role,
                    segments=segments,
                    output_tokens=output or None,
                    reasoning_tokens=reasoning or None,
                )
            )
        return tuple(made)

    def logged_call(self, block: Json, model: Model) -> ToolCall:
        id_ = blocks.call_id(block.get("id"), model)
        return self.call(id_, as_text(block.get("name")), as_object(block.get("arguments")))

    def call(self, id_: str, tool: str, arguments: Json) -> ToolCall:
        action = _ACTIONS.get(tool, Action.OTHER)
        file = as_text(arguments.get("path")) if action in (Action.READ, Action.EDIT) else ""
        path = self.name(file.removeprefix("@")) if file else None
        subject = next(filter(None, (as_text(arguments.get(key)) for key in _SUBJECTS)), "")
        scripted = _SERVER_IN_A_SCRIPT.search(subject) if tool == "codemode" else None
        return ToolCall(
            id=one_line(id_),
            tool=one_line(tool),
            action=action,
            server=scripted[1] if scripted else anthropic.server_of(one_line(tool)),
            command_line=well_formed(subject) if action is Action.RUN else "",
            path=path,
            subject=one_line(path or subject),
        )

    def name(self, path: str) -> str:
        if path.startswith("~/"):
            return well_formed(path)
        full = recorded_path(self._cwd) / recorded_path(well_formed(path))
        is_posix = full.as_posix() == str(full)
        return self.paths.relative(posixpath.normpath(str(full)) if is_posix else str(full))

    def find_file(self, section: str, text: str) -> str | None:
        names = (self.name(str(file)) for file in locations.prompt_files(self._cwd, section))
        return next((name for name in names if self.paths.read(name) == text), None)


class _Labels:
    """This implements `anthropic.Labels` for one message."""

    def __init__(
        self, labeller: Labeller, message: SentMessage, calls: dict[str, tuple[ToolCall, Json]]
    ) -> None:
        self._labeller = labeller
        self._message = message
        self._calls = calls
        self._ids = (f"{message.key}:text-{number}" for number in count())

    def text(self, text: str, role: str) -> Sequence[Segment]:
        message = self._message
        if role == "system":
            return system_prompt.split(message, self._labeller.paths, self._labeller.find_file)
        if message.source is Source.USER:
            return list(self._typed(text))
        kind, origin, label = _OTHERS[message.source]
        label = one_line(f"{label} {message.name}", LABEL_LENGTH)
        return [Segment(id=next(self._ids), kind=kind, label=label, origin=origin, text=text)]

    def call(self, block: Json) -> ToolCall:
        if block["type"] == "tool_use":
            call = self._labeller.call(block["id"], block["name"], block["input"])
            self._calls[call.id] = call, block["input"]
            return call
        id_ = one_line(block["tool_use_id"])
        return self._calls[id_][0] if id_ in self._calls else ToolCall(id=id_, tool="unknown")

    def result(self, text: str, own: Segment) -> Sequence[Segment]:
        if own.call and own.call.id in self._message.edited:
            own = own._replace(kind=Kind.TOOL_OUTPUT, label=f"Replaced: {own.label}", path=None)
        elif own.call and own.path and not text.startswith("Read image file ["):
            first = as_count(self._calls[own.call.id][1].get("offset")) or 1
            more = _READ_ENDING.sub("", text).removesuffix("\n").count("\n")
            own = own._replace(call=own.call._replace(lines=(first, first + more)))
        return [own._replace(text=text)]

    def _typed(self, text: str) -> Iterator[Segment]:
        """The client puts a skill's body, or the files named with `@`, before the user's words."""
        command = None
        if (skill := _SKILL_START.match(text)) and (end := text.rfind("\n</skill>")) > 0:
            words = text[end + len("\n</skill>") :].removeprefix("\n\n")
            name, body = one_line(skill[1]), text[: len(text) - len(words)]
            command, text = f"skill:{name}", words
            yield system_prompt.listed_skill(name, self._labeller.name(skill[2]), body)._replace(
                id=next(self._ids),
                label=f"Invoked skill: {name}",
                lists=None,
                invoked_skill=name,
                command=None if words else command,
            )
        done = 0
        while (file := _FILE_START.match(text, done)) and (end := text.find("</file>\n", done)) > 0:
            path, start, done = self._labeller.name(file[1]), done, end + len("</file>\n")
            yield Segment(
                id=next(self._ids),
                kind=Kind.FILES,
                label=one_line(path),
                origin=Origin.USER,
                text=text[start:done],
                path=path,
            )
        if text[done:]:
            yield responses.prompt(text[done:], next(self._ids))._replace(command=command)


def _with_compact_arguments(segments: Sequence[Segment], message: SentMessage) -> Iterator[Segment]:
    """OpenAI's formats take a call's input as a string, which the client writes with no spaces."""
    inputs = (block["input"] for block in message.blocks if block["type"] == "tool_use")
    for segment in segments:
        is_call = segment.block_type is BlockType.CALL
        yield segment._replace(text=well_formed(compact_json(next(inputs)))) if is_call else segment
