"""This module predicts a Gemini CLI session that has not begun."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ctxscope.agents.gemini_cli import compaction, facts, labels, settings
from ctxscope.agents.gemini_cli.log import entries
from ctxscope.agents.gemini_cli.log.entries import LoggedMessage
from ctxscope.agents.gemini_cli.planning import load_issues, servers
from ctxscope.agents.gemini_cli.planning.context import PlanContext
from ctxscope.agents.gemini_cli.planning.folder_tree import folder_tree
from ctxscope.agents.gemini_cli.planning.instruction_files import Loader
from ctxscope.agents.gemini_cli.planning.skills import skills
from ctxscope.agents.planning import FirstInput, Plan, size_only_segment
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Message, Segment
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.model.setup import LoadIssue
from ctxscope.model.text import well_formed
from ctxscope.wire.json_values import Json
from ctxscope.wire.segments import one_string
from ctxscope.workspace.tree import Tree

# Estimated tokens of the vendor's text in version 0.61.0, with every built-in tool on.
_LINES_READ = 2_000


class GeminiPlan(Plan):
    """This plan writes the messages of a log, and has the log reader label them."""

    def __init__(self, tree: Tree, directory: Path, model: str) -> None:
        self._context = PlanContext(tree, directory)
        self._model = model
        self._files = Loader(self._context)
        self._skills = skills(self._context)

    @cached_property
    def issues(self) -> Sequence[LoadIssue]:
        for file in (*self._files.users, *self._files.at_start, *self._nested):
            self._files.text(file)
        load_issues.report_issues(self._context, self._files)
        return self._context.issues

    def head(self) -> Message:
        tools_size, size = (
            facts.GEMINI_2_TOOLS_AND_SYSTEM_PROMPT_TOKENS
            if self._model.startswith("gemini-2")
            else facts.TOOLS_AND_SYSTEM_PROMPT_TOKENS
        )
        tools = size_only_segment("tools", Kind.TOOLS, "Built-in tools", tools_size)
        system = size_only_segment("system", Kind.SYSTEM, "System prompt", size)
        return Message(role="system", segments=(tools, system))

    def messages(self, first_input: FirstInput) -> Sequence[Message]:
        planned = list(self._entries(first_input))
        calls = {id_: call for entry in planned for id_, call in entry.calls.items()}
        first, *rest = entries.messages(planned, self._labels(calls))
        preamble = size_only_segment(
            labels.SESSION_CONTEXT, Kind.REMINDERS, "Session context", facts.CONTEXT_PREAMBLE_TOKENS
        )
        history = [first._replace(segments=(preamble, *first.segments)), *rest]
        own = self._system_additions()
        return [Message(role="system", segments=own), *history] if own else history

    def request(self, first_input: FirstInput) -> Json:
        body: Json = {"contents": entries.contents(list(self._entries(first_input)))}
        if own := "".join(segment.text for segment in self._system_additions()):
            body["systemInstruction"] = {"parts": [{"text": own}]}
        return body

    def on_demand(self) -> Sequence[Segment]:
        return [*self._nested.values(), *(skill.body for skill in self._skills)]

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        seen = set()
        folders: dict[str, str] = {}
        for file in files if self._nested else ():
            folders.setdefault(file.rpartition("/")[0], file)
        for folder, file in folders.items():
            due = tuple(path for start, path in self._starts if f"{folder}/".startswith(start))
            if due and due not in seen:
                seen.add(due)
                yield file, [self._nested[path] for path in due]

    def servers(self) -> Sequence[ServerConfig]:
        return servers.configured(self._context)

    def server_segments(self, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
        return servers.segments(server, offer)

    def window(self) -> Window:
        return settings.window(self._model)

    def threshold(self, window: int) -> int | None:
        return compaction.threshold(window, self._context.settings)

    def compaction_plan(self, parts: Sequence[Part]) -> CompactionPlan:
        return compaction.compaction_plan(parts, ())

    def _labels(self, calls: dict[str, Json]) -> labels.GeminiLabels:
        tree = self._context.tree
        base = tree.root if tree.project_only else self._context.directory
        return labels.GeminiLabels(tree.paths, str(base), calls)

    def _system_additions(self) -> tuple[Segment, ...]:
        """Return what the user's files add to the vendor's system prompt."""
        text = self._files.blocks(
            [*self._files.users, *filter(None, [self._context.private_memory])]
        )
        around = labels.wrapper_segment("user-context", "Around the user's context files")
        files = self._labels({}).with_files(text, around)
        return tuple(one_string([*(skill.entry for skill in self._skills), *files]))

    def _entries(self, first_input: FirstInput) -> Iterator[LoggedMessage]:
        yield LoggedMessage("context", "user", [{"text": self._session_context}])
        if first_input.prompt:
            yield LoggedMessage("prompt", "user", [{"text": first_input.prompt}])
        sent: list[Path] = []
        for number, file in enumerate(first_input.reads, 1):
            due = self._files.on_touching(file.parent, sent)
            sent += due
            call = {"id": f"read-{number}", "name": "read_file"}
            made = call | {"args": {"file_path": self._context.tree.path_in_prompt(file)}}
            answer = call | {"response": {"output": self._read(file, due)}}
            yield LoggedMessage(f"call-{number}", "model", [{"functionCall": made}])
            yield LoggedMessage(f"result-{number}", "user", [{"functionResponse": answer}])

    def _read(self, file: Path, due: list[Path]) -> str:
        lines = (self._context.tree.read(file) or "").removeprefix("\ufeff").split("\n")
        text = "\n".join(line.removesuffix("\r") for line in lines[:_LINES_READ])
        found = self._files.blocks(due)
        return f"{text}{labels.DISCOVERY_START}{found}{labels.DISCOVERY_END}" if found else text

    @cached_property
    def _session_context(self) -> str:
        context = self._context
        picture = ""
        if context.settings.value("context", "includeDirectoryTree") is not False:
            tree = folder_tree(context.tree, context.directory)
            picture = f"{context.tree.path_in_prompt(context.directory)}/\n{tree}"
        if loaded := self._files.blocks(self._files.at_start):
            loaded = f"<project_context>\n{loaded}\n</project_context>"
            loaded = f"\n<loaded_context>\n{loaded}\n</loaded_context>"
        return f"<session_context>\n{well_formed(picture)}\n\n{loaded}\n</session_context>"

    @cached_property
    def _nested(self) -> dict[Path, Segment]:
        """Return the context files below the starting directory, outermost first."""
        tree = self._context.tree
        names = tuple(self._files.names)
        folders = {(tree.root / file).parent for file in tree.files if file.endswith(names)}
        files = (file for folder in sorted(folders) for file in self._files.on_touching(folder))
        return {
            file: self._labels({}).context_file(str(file), text, Kind.RULES)
            for file in dict.fromkeys(files)
            if (text := self._files.text(file))
        }

    @cached_property
    def _starts(self) -> list[tuple[str, Path]]:
        return [(f"{self._context.tree.name(file.parent)}/", file) for file in self._nested]
