"""This module predicts a session of opencode 2 that has not begun."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from ctxscope.agents.opencode import bodies, compaction, entries, facts, labels, system_prompt
from ctxscope.agents.opencode.entries import Block, Entry, Input, Model, Reply, Result, View
from ctxscope.agents.opencode.planning import servers
from ctxscope.agents.opencode.planning.instruction_files import NAME, InstructionFiles
from ctxscope.agents.opencode.planning.skills import skills
from ctxscope.agents.opencode.settings import Settings
from ctxscope.agents.planning import FirstInput, IssueCollector, Plan, size_only_segment
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Message, Segment
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.wire.anthropic import text_block
from ctxscope.wire.json_values import Json
from ctxscope.workspace.tree import Tree


class OpencodePlan(Plan):
    """This plan makes the entries that a log would give, so that both are labelled alike."""

    def __init__(self, tree: Tree, directory: Path, model: str) -> None:
        self._tree = tree
        self._collector = IssueCollector(tree)
        self._settings = Settings(tree, directory)
        self._files = InstructionFiles(self._collector, directory, self._settings)
        self._skills = skills(self._collector, directory, self._settings)
        self._labels = labels.Labels(tree.paths, str(tree.root))
        chosen = self._settings.chosen_model
        self._view = View(2, chosen if chosen.name == model else Model("", model))

    @cached_property
    def issues(self) -> Sequence[LoadIssue]:
        self._files.report_skipped()
        for file in self._settings.unreadable:
            self._collector.issue(
                LoadIssueKind.SKIPPED, file, "is not valid JSON, so it is ignored"
            )
        return self._collector.issues

    def head(self) -> Message:
        tools_size, size = facts.tools_and_system_prompt_tokens(self._view.model.name)
        tools = size_only_segment("tools", Kind.TOOLS, "Built-in tools", tools_size)
        system = size_only_segment("system", Kind.SYSTEM, "System prompt", size)
        return Message(role="system", segments=(tools, system))

    def messages(self, first_input: FirstInput) -> Sequence[Message]:
        return self._labels.messages(self._entries(first_input), self._view)

    def request(self, first_input: FirstInput) -> Json:
        return bodies.body(list(self._entries(first_input)), self._view)

    def on_demand(self) -> Sequence[Segment]:
        return [*self._nested.values(), *(skill.body for skill in self._skills)]

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        folders: dict[str, str] = {}
        for file in files if self._nested else ():
            folders.setdefault(file.rpartition("/")[0], file)
        seen = set()
        for folder, file in folders.items():
            found = self._files.on_reading(self._tree.root / folder)
            due = tuple(path for path in found if path in self._nested)
            if due and due not in seen:
                seen.add(due)
                yield file, [self._nested[path] for path in due]

    def servers(self) -> Sequence[ServerConfig]:
        return list(servers.configured(self._collector, self._settings))

    def server_segments(self, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
        return servers.segments(server, offer)

    def window(self) -> Window:
        return self._settings.limits(self._view.model).window

    def threshold(self, window: int) -> int | None:
        limits = self._settings.limits(self._view.model)
        return compaction.threshold(2, window, limits, self._settings)

    def compaction_plan(self, parts: Sequence[Part]) -> CompactionPlan:
        return compaction.compaction_plan(parts, ())

    def _entries(self, first_input: FirstInput) -> Iterator[Entry]:
        loaded = [self._stored(file) for file in self._files.at_start]
        block = Block.of(
            *filter(None, (skill.entry for skill in self._skills)),
            *system_prompt.instruction_files(loaded, self._labels),
        )
        if block.segments:
            yield Input("system", [block], role="system")
        if first_input.prompt:
            yield Input("prompt", [Block.of(self._labels.prompt("prompt", first_input.prompt))])
        sent: list[Path] = []
        for number, file in enumerate(first_input.reads, 1):
            key, path = f"read-{number}", self._tree.path_in_prompt(file)
            call = entries.call(key, "read", {"path": path})
            result = Result(call, [text_block(_as_read(path, self._files.text(file)))])
            yield Reply(key, self._view.model, [call], [result])
            if due := [f for f in self._files.on_reading(file.parent) if f not in (*sent, file)]:
                sent += due
                yield self._brought(key, [self._stored(each) for each in due])

    def _stored(self, file: Path) -> Json:
        return {"path": self._tree.path_in_prompt(file), "content": self._files.text(file)}

    def _brought(self, key: str, files: list[Json]) -> Input:
        text = "\n\n".join(labels.FILE_HEADING.format(f["path"]) + f["content"] for f in files)
        paths = [file["path"] for file in files]
        return Input(key, [Block.of(*self._labels.nested_files(text, paths, key))])

    @cached_property
    def _nested(self) -> dict[Path, Segment]:
        tree = self._tree
        named = (tree.root / file for file in tree.files if f"/{file}".endswith(f"/{NAME}"))
        files = dict.fromkeys(
            file for each in named for file in self._files.on_reading(each.parent)
        )
        return {
            file: self._labels.instruction_file(str(file), text, Kind.RULES)
            for file in files
            if (text := self._files.text(file))
        }


def _as_read(path: str, text: str) -> str:
    whole = text.removesuffix("\n").split("\n") if text else []
    lines = [line[: facts.LINE_CHARACTERS_READ] for line in whole[: facts.LINES_READ]]
    sizes = accumulate(len(line.encode()) + 1 for line in lines)
    shown = lines[: sum(size <= facts.BYTES_READ for size in sizes)]
    heading = f"Read file {path}, lines 1-{len(shown)}" if shown else f"Read file {path}, 0 lines"
    numbered = [f"{number}: {line}" for number, line in enumerate(shown, 1)]
    if len(shown) < len(whole):
        numbered.append(f"[Output truncated. Continue reading with offset: {len(shown) + 1}]")
    return "\n".join([heading, *numbered])
