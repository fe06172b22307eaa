"""This module predicts the first request that Codex would send from a directory."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ctxscope.agents.codex import compaction, facts, truncation
from ctxscope.agents.codex.labels import instructions, tool_calls
from ctxscope.agents.codex.labels.messages import PASSTHROUGH, SKILL_BODY, CodexLabels, listed_skill
from ctxscope.agents.codex.log import items
from ctxscope.agents.codex.planning import servers, skills
from ctxscope.agents.codex.planning.instruction_files import load
from ctxscope.agents.codex.settings import Settings, has_built_in_provider
from ctxscope.agents.planning import FirstInput, Plan, size_only_segment
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Message, Segment, ToolCall
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.wire import responses
from ctxscope.wire.json_values import Json, as_object, as_text, parse, to_display_json
from ctxscope.wire.segments import one_string
from ctxscope.workspace.tree import Tree

_ENVIRONMENT = 109
_SHELL_OUTPUT = truncation.OutputLimit(10_000)


class CodexPlan(Plan):
    def __init__(self, tree: Tree, directory: Path, model: str) -> None:
        self._tree = tree
        self._directory = directory
        self._model = model
        self._settings = Settings(tree, directory)
        self._files, self._cuts = load(tree, self._settings)
        self._skills = skills.find(tree, self._settings)
        self._sizes = facts.of_model(model).sizes
        self._longest = None
        if self._settings.lists_skill_descriptions:
            self._longest = skills.longest_description(self._skills, self.window().tokens)

    @cached_property
    def issues(self) -> Sequence[LoadIssue]:
        return [
            *self._cuts,
            *skills.issues(self._tree, self._skills, self._longest),
            *self._unmeasured(),
        ]

    def head(self) -> Message:
        tools = size_only_segment("tool:built-in", Kind.TOOLS, "Built-in tools", self._sizes.tools)
        tools = tools._replace(call=ToolCall(id="", tool="built-in"))
        prompt = size_only_segment("system", Kind.SYSTEM, "System prompt", self._sizes.base_prompt)
        return Message(role="developer", segments=(tools, prompt))

    def messages(self, first_input: FirstInput) -> Sequence[Message]:
        listing, notices = self._sizes.skill_listing, self._sizes.other_notices
        if self._longest is not None:
            listing += skills.built_in_description_tokens(self._longest)
        developer = [
            *self._developer_instructions(),
            size_only_segment(
                "host_skills.instructions",
                Kind.SKILLS,
                "Skill listing header and built-in skills",
                listing,
            ),
            *(
                self._entry(skill, skill.line(self._longest))
                for skill in self._skills
                if skill.is_listed
            ),
            size_only_segment(
                "permissions.instructions", Kind.REMINDERS, "Permissions and modes", notices
            ),
        ]
        context = one_string(
            instructions.split_by_file(self._joined, self._files) if self._files else []
        )
        context.append(
            size_only_segment(
                "environments.environment_context",
                Kind.REMINDERS,
                "Environment context",
                _ENVIRONMENT,
            )
        )
        labels = CodexLabels(
            self._tree.paths,
            lambda: self._files,
            lambda item, call: tool_calls.describe(
                item, call, _read_event(item), "", self._tree.paths
            ),
        )
        return [
            Message(role="developer", segments=tuple(developer)),
            Message(role="user", segments=tuple(context)),
            *responses.messages(list(self._conversation(first_input)), labels),
        ]

    def request(self, first_input: FirstInput) -> Json:
        context = [items.message("user", self._joined)] if self._files else []
        return {"model": self._model, "input": [*context, *self._conversation(first_input)]}

    def on_demand(self) -> Sequence[Segment]:
        """Only skills load later. Codex never loads an AGENTS.md below its start directory."""
        bodies = (
            (skill, self._entry(skill, self._tree.read(skill.file) or "")) for skill in self._skills
        )
        return [
            body._replace(id=f"{SKILL_BODY}{skill.name}", trigger="when invoked")
            for skill, body in bodies
        ]

    def servers(self) -> Sequence[ServerConfig]:
        return list(servers.configured(self._tree, self._settings))

    def server_segments(self, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
        return servers.segments(self._model, server, offer)

    def window(self) -> Window:
        return self._settings.window(self._model)

    def threshold(self, window: int) -> int | None:
        return compaction.threshold(window, self._settings)

    def compaction_plan(self, parts: Sequence[Part]) -> CompactionPlan:
        built_in = has_built_in_provider(self._settings.values)
        return compaction.compaction_plan(parts, (), built_in_provider=built_in)

    @property
    def _joined(self) -> str:
        return instructions.joined(self._files, self._tree.path_in_prompt(self._directory))

    def _entry(self, skill: skills.Skill, text: str) -> Segment:
        return listed_skill(skill.name, text, str(skill.file), self._tree.paths)

    def _developer_instructions(self) -> Iterator[Segment]:
        if text := as_text(self._settings.values.get("developer_instructions")):
            id_ = "generic.developer_instructions"
            yield Segment(
                id=id_,
                kind=Kind.REMINDERS,
                label="Developer instructions",
                origin=Origin.USER,
                text=text,
            )

    def _conversation(self, first_input: FirstInput) -> Iterator[Json]:
        if first_input.prompt:
            yield {
                **items.message("user", first_input.prompt),
                PASSTHROUGH: {"content_item_kinds": ["user.text"]},
            }
        for number, file in enumerate(first_input.reads):
            call = {"call_id": f"read-{number}"}
            arguments = to_display_json({"cmd": f"cat {self._tree.name(file)}"})
            yield {"type": "function_call", "name": "exec_command", "arguments": arguments, **call}
            output = truncation.as_sent(self._tree.read(file) or "", _SHELL_OUTPUT)
            yield {"type": "function_call_output", "output": output, **call}

    def _unmeasured(self) -> Iterator[LoadIssue]:
        folders = [self._settings.home, *(folder / ".codex" for folder in self._settings.folders)]
        for file in (folder / "hooks.json" for folder in folders):
            if content := self._tree.read_bytes(file):
                message = f"hooks ({hashlib.sha256(content).hexdigest()[:6]}) are not measured"
                yield LoadIssue(
                    cause=LoadIssueKind.UNMEASURED, path=self._tree.name(file), message=message
                )


def _read_event(call: Json) -> Json:
    """Return what the client would log of one of the plan's own `cat` commands."""
    command = as_text(as_object(parse(call["arguments"].encode())).get("cmd"))
    return {"parsed_cmd": [{"type": "read", "path": command.removeprefix("cat ")}]}
