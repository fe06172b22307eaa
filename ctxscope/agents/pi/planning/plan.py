"""This module predicts the first request that pi would send from a directory."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from pathlib import Path

from ctxscope.agents.pi import compaction, facts, messages
from ctxscope.agents.pi.labels import system_prompt
from ctxscope.agents.pi.labels.conversation import Labeller
from ctxscope.agents.pi.log import blocks
from ctxscope.agents.pi.log.system_messages import with_sections
from ctxscope.agents.pi.messages import SentMessage, Source
from ctxscope.agents.pi.models import ModelName
from ctxscope.agents.pi.planning import instruction_files, skills
from ctxscope.agents.pi.planning.servers import Servers
from ctxscope.agents.pi.settings import Settings
from ctxscope.agents.planning import FirstInput, IssueCollector, Plan, size_only_segment
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Message, Segment, ToolCall
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.wire.anthropic import text_block
from ctxscope.wire.json_values import Json, as_list, as_text
from ctxscope.workspace.tree import Tree


class PiPlan(Plan):
    def __init__(self, tree: Tree, directory: Path, model: str) -> None:
        self._tree = tree
        self._directory = directory
        self._found = IssueCollector(tree)
        self._settings = settings = Settings(tree, directory)
        self._model = settings.model(_name_of(model, settings))
        self._sizes = next(sizes for name, sizes in facts.SIZES.items() if re.search(name, model))
        self._files = instruction_files.load(self._found, settings, directory)
        self._prompt_files = {
            section: file
            for section in facts.PROMPT_FILES
            if (file := instruction_files.prompt_file(tree, settings, section))
            and instruction_files.text_of(tree, file)
        }
        self._skills = skills.find(self._found, settings, directory)
        self._servers = Servers(tree, settings)
        self._note_what_is_left_out()

    @property
    def issues(self) -> Sequence[LoadIssue]:
        return self._found.issues

    def head(self) -> Message:
        tools = [("built-in", "Built-in tools", self._sizes.tools)]
        if "codemode" in self._servers.exposures:
            tools.append(("codemode", "codemode, for MCP servers", self._sizes.codemode))
        if "deferred" in self._servers.exposures:
            tools.append(("tool_search", "tool_search, for MCP servers", self._sizes.tool_search))
        segments = [
            size_only_segment(f"tool:{name}", Kind.TOOLS, label, size)._replace(
                call=ToolCall("", name)
            )
            for name, label, size in tools
        ]
        if "preamble" not in self._prompt_files:
            size = self._sizes.system_prompt
            segments.append(size_only_segment("system", Kind.SYSTEM, "System prompt", size))
        return Message(role="system", segments=tuple(segments))

    def messages(self, first_input: FirstInput) -> Sequence[Message]:
        prompt, *conversation = self._sent(first_input)
        segments = system_prompt.split(
            prompt, self._tree.paths, lambda name, _: self._found.name(self._prompt_files[name])
        )
        if any(skill.is_listed for skill in self._skills):
            label, size = "Skill listing header", self._sizes.skill_header
            segments.append(size_only_segment("system:skill-header", Kind.SKILLS, label, size))
        labeller = Labeller(self._tree.paths, str(self._directory))
        return [Message("system", tuple(segments)), *labeller.messages(conversation, self._model)]

    def request(self, first_input: FirstInput) -> Json:
        return messages.body(self._model, [], list(self._sent(first_input)))

    def on_demand(self) -> Sequence[Segment]:
        """Only skills load later. The client never loads a file below its start directory."""
        return [
            system_prompt.listed_skill(
                skill.name, self._found.name(skill.file), self._tree.read(skill.file) or ""
            )._replace(id=f"skill-body:{skill.name}", trigger="when invoked")
            for skill in self._skills
        ]

    def servers(self) -> Sequence[ServerConfig]:
        return self._servers.configured

    def server_segments(self, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
        return self._servers.segments(server, offer, self._model)

    def window(self) -> Window:
        return self._model.window

    def threshold(self, window: int) -> int | None:
        return self._settings.threshold(self._model.name, window)

    def compaction_plan(self, parts: Sequence[Part]) -> CompactionPlan:
        return compaction.compaction_plan(parts, self._settings.kept_tokens(self._model.name))

    def _sent(self, first_input: FirstInput) -> Iterator[SentMessage]:
        yield with_sections("system", Source.SYSTEM, self._sections())
        if first_input.prompt:
            yield SentMessage("prompt", Source.USER, [text_block(first_input.prompt)])
        for number, file in enumerate(first_input.reads):
            id_, path = f"read-{number}", self._tree.path_in_prompt(file)
            if self._tree.project_only:
                path = "../" * (len(self._tree.down_to(self._directory)) - 1) + path
            call = {"type": "tool_use", "id": id_, "name": "read", "input": {"path": path}}
            yield SentMessage(id_, Source.MODEL, [call])
            result = {"toolCallId": id_, "content": _as_read(self._tree.read(file) or "")}
            yield SentMessage(id_, Source.TOOL, [blocks.result(result, self._model)[0]])

    def _sections(self) -> Iterator[tuple[str, str]]:
        written = self._tree.path_in_prompt
        for name, file in self._prompt_files.items():
            text = instruction_files.text_of(self._tree, file)
            yield (name, text) if name == "preamble" else _section(name, text)
        files = [
            f'<project_instructions path="{written(file)}">\n{text}\n</project_instructions>'
            for file, text in self._files
        ]
        if files:
            title = "Project-specific instructions and guidelines:"
            yield _section("project_context", "\n\n".join([title, *files]))
        if entries := "".join(s.entry(written(s.file)) for s in self._skills if s.is_listed):
            yield _section("skills", f"<available_skills>\n{entries}</available_skills>")
        yield _section("cwd", written(self._directory).replace("\\", "/"))

    def _note_what_is_left_out(self) -> None:
        issue, settings = self._found.issue, self._settings
        for file in settings.unreadable:
            issue(LoadIssueKind.SKIPPED, file, "pi ignores it, since it is not a JSON object")
        if not settings.is_trusted:
            shared = (f / "skills" for f in skills.shared_folders(self._tree, self._directory))
            for folder in filter(self._tree.is_folder, (self._directory / ".pi", *shared)):
                issue(
                    LoadIssueKind.SKIPPED, folder, "pi skips it, since the project is not trusted"
                )
        for folder in settings.folders:
            if self._tree.children(folder / "extensions"):
                issue(
                    LoadIssueKind.UNMEASURED, folder / "extensions", "extensions are not measured"
                )
            values = settings.read(folder / "settings.json")
            for key in ("extensions", "packages", "defaultTools"):
                if as_list(values.get(key)):
                    message = f"what its `{key}` adds or removes is not measured"
                    issue(LoadIssueKind.UNMEASURED, folder / "settings.json", message, subject=key)


def _name_of(model: str, settings: Settings) -> ModelName:
    if model == settings.values.get("defaultModel") and settings.values.get("defaultProvider"):
        return ModelName(as_text(settings.values["defaultProvider"]), model)
    provider, _, id_ = model.partition("/")
    if id_:
        return ModelName(provider, id_)
    return ModelName("openai" if model.startswith("gpt-") else "anthropic", model)


def _section(name: str, text: str) -> tuple[str, str]:
    return name, f"<{name}>\n{text}\n</{name}>"


def _as_read(text: str) -> str:
    """A read returns the first whole lines that fit."""
    lines = text.split("\n")
    if len(lines) - (not lines[-1]) <= facts.READ_LINES and len(text.encode()) <= facts.READ_BYTES:
        return text
    sizes = accumulate(len(line.encode()) + 1 for line in lines[: facts.READ_LINES])
    shown = sum(1 for _ in takewhile(lambda size: size - 1 <= facts.READ_BYTES, sizes))
    cap = f"{facts.READ_BYTES / 1024:.1f}KB limit"
    if not shown:
        return f"[Line 1 exceeds {cap}.]"
    why = "" if shown == facts.READ_LINES else f" ({cap})"
    ending = f"[Showing lines 1-{shown} of {len(lines)}{why}. Use offset={shown + 1} to continue.]"
    return "\n".join([*lines[:shown], "", ending])
