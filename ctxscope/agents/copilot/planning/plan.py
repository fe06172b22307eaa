"""This module predicts a Copilot CLI session that has not begun."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ctxscope.agents.copilot import compaction, facts
from ctxscope.agents.copilot.labels import segments
from ctxscope.agents.copilot.labels.messages import Messages
from ctxscope.agents.copilot.log.entries import Entry, Notice, Prompt, Reply, Result
from ctxscope.agents.copilot.planning import load_issues, path_patterns, servers, skills
from ctxscope.agents.copilot.planning.context import PlanContext
from ctxscope.agents.copilot.planning.instruction_files import InstructionFile, InstructionFiles
from ctxscope.agents.planning import FirstInput, Plan, size_only_segment, unmatched_rule_issue
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Kind, WindowSource
from ctxscope.model.segment import Message, Segment
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.model.setup import LoadIssue
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json
from ctxscope.wire.segments import one_string
from ctxscope.workspace.tree import Tree


class CopilotPlan(Plan):
    def __init__(self, tree: Tree, directory: Path, model: str) -> None:
        self._tree = tree
        self._model = model
        self._context = context = PlanContext(tree, directory)
        self._files = InstructionFiles(context)
        self._skills = skills.skills(context)
        self._listing = list(skills.listing(context, self._skills))
        self._agents = skills.custom_agents(context)
        self._messages = Messages(tree.paths, str(tree.root))

    @cached_property
    def issues(self) -> Sequence[LoadIssue]:
        load_issues.report_issues(self._context, self._files)
        return self._context.issues

    def head(self) -> Message:
        tools_size, size = (
            facts.CLAUDE_TOOLS_AND_SYSTEM_PROMPT_TOKENS
            if "claude" in self._model
            else facts.TOOLS_AND_SYSTEM_PROMPT_TOKENS
        )
        size += facts.SCOPED_TABLE_HEAD_TOKENS * bool(self._files.scoped)
        tools = size_only_segment("tools", Kind.TOOLS, "Built-in tools", tools_size)
        system = size_only_segment("system", Kind.SYSTEM, "System prompt", size)
        return Message(role="system", segments=(tools, system))

    def messages(self, first_input: FirstInput) -> Sequence[Message]:
        own = (*self._agents, *one_string(self._system_additions(self._whole_files)))
        messages = [Message(role="system", segments=own)] if own else []
        for entries, reminders in self._exchanges(first_input):
            messages += self._messages.labelled(entries)
            if reminders:
                messages.append(Message(role="user", segments=tuple(one_string(reminders))))
        return messages

    def request(self, first_input: FirstInput) -> Json:
        entries: list[Entry] = []
        for own, reminders in self._exchanges(first_input):
            entries += [*own, Notice(0, "", _joined(reminders))] if reminders else own
        body = self._messages.chat_body(
            _joined(self._system_additions(self._files.pieces)), entries
        )
        function = {"name": "task", "description": _joined(self._agents).rstrip()}
        task = {"type": "function", "function": function}
        return {"model": self._model, **body, **({"tools": [task]} if self._agents else {})}

    def on_demand(self) -> Sequence[Segment]:
        bodies = (
            segments.skill_body(skill.name, self._context.name(skill.file), skill.body)
            for skill in self._skills
        )
        return [*self._sent_later, *(body._replace(trigger="when invoked") for body in bodies)]

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        due: dict[int, list[int]] = defaultdict(list)
        for number, positions in enumerate(self._matches(files)):
            for position in positions:
                due[position].append(number)
        firsts: dict[tuple[int, ...], str] = {}
        for position in sorted(due):
            firsts.setdefault(tuple(due[position]), files[position])
        return [(file, [self._sent_later[n] for n in numbers]) for numbers, file in firsts.items()]

    def unmatched(self) -> Iterable[LoadIssue]:
        for file, positions in zip(self._waiting, self._matches(self._tree.files), strict=True):
            if not positions and file.path.is_relative_to(self._tree.root):
                line = load_issues.line_of(file, "applyTo")
                yield unmatched_rule_issue(file.name, ", ".join(file.patterns), line)

    def servers(self) -> Sequence[ServerConfig]:
        return servers.configured(self._context)

    def server_segments(self, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
        return servers.segments(server, offer)

    def window(self) -> Window:
        limit = self._tree.environment.get("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "")
        if limit.isdecimal() and len(limit) < 10 and int(limit):
            return Window(int(limit), WindowSource.AGENT)
        return Window(facts.GUESSED_WINDOW, WindowSource.GUESS)

    def threshold(self, window: int) -> int | None:
        return compaction.threshold(window)

    def compaction_plan(self, parts: Sequence[Part]) -> CompactionPlan:
        return compaction.compaction_plan(parts, ())

    def _system_additions(self, split: Callable[[InstructionFile], list[Segment]]) -> list[Segment]:
        """Return what the user's files add to the vendor's system prompt."""
        around = segments.around_instructions
        pieces = list(self._listing)
        before = ""
        for file in self._files.tagged:
            pieces += [around(before + segments.BLOCK_START), *split(file)]
            before = f"{segments.BLOCK_END}\n\n"
        for file in self._files.bare:
            pieces += [around(before), *split(file)]
            before = "\n\n"
        pieces += [around(before), *map(self._row, self._files.scoped)]
        return [piece for piece in pieces if piece.text]

    def _whole_files(self, file: InstructionFile) -> list[Segment]:
        """An import cuts its file in two, but budgets and advice need each file as one part."""
        pieces = self._files.pieces(file)
        texts = {piece.path: piece.file_text or piece.text for piece in pieces}
        return [
            piece._replace(text=texts.pop(piece.path)) if piece.path else piece
            for piece in pieces
            if not piece.path or piece.path in texts
        ]

    def _row(self, file: InstructionFile) -> Segment:
        cells = (", ".join(file.patterns), f"'{self._in_the_table(file)}'", file.description)
        row = " | ".join(" ".join(cell.splitlines()).replace("|", r"\|") for cell in cells)
        return segments.table_row(file.name, well_formed(f"| {row} |\n"))

    def _in_the_table(self, file: InstructionFile) -> str:
        """The client names a project's scoped file from the folder that it is for."""
        if file.folder == self._context.home:
            return str(file.path)
        return file.path.relative_to(file.folder).as_posix()

    @cached_property
    def _waiting(self) -> list[InstructionFile]:
        return [*self._files.scoped, *self._files.nested]

    @cached_property
    def _sent_later(self) -> list[Segment]:
        return [
            segments.instruction_file(
                file.name, segments.escaped(_joined(self._files.pieces(file))), Kind.RULES
            )._replace(trigger=one_line(self._trigger(file)), file_text=file.text)
            for file in self._waiting
        ]

    def _trigger(self, file: InstructionFile) -> str:
        return ", ".join(file.patterns) if file.is_scoped else f"{self._folder_of(file)}**"

    def _folder_of(self, file: InstructionFile) -> str:
        """Return the start of every path that a file can apply to."""
        is_known_at_start = file.folder in (self._context.home, *self._context.folders)
        return "" if is_known_at_start else f"{self._context.name(file.folder)}/"

    def _matches(self, paths: Sequence[str]) -> Iterator[list[int]]:
        """For each file that waits, yield the positions of the paths that bring it."""
        matcher = path_patterns.Files(paths)
        for file in self._waiting:
            folder = self._folder_of(file)
            matching = matcher.matching(file.patterns) if file.is_scoped else range(len(paths))
            yield [at for at in matching if paths[at].startswith(folder)]

    def _exchanges(self, first_input: FirstInput) -> Iterator[tuple[list[Entry], list[Segment]]]:
        """Yield the prompt and each read, with the instructions that follow it."""
        if first_input.prompt:
            yield [Prompt(0, first_input.prompt, first_input.prompt)], []
        sent: set[Segment] = set()
        for number, file in enumerate(first_input.reads, 1):
            arguments = {"path": self._tree.path_in_prompt(file)}
            call = {"toolCallId": f"read-{number}", "name": "view", "arguments": arguments}
            read: list[Entry] = [Reply(number, "", (call,)), Result(number, call, self._view(file))]
            triggered = self.triggered([self._context.name(file)])
            due = [rule for _, rules in triggered for rule in rules if rule not in sent]
            sent.update(due)
            yield read, [s for rule in due for s in self._in_a_reminder(rule)]

    def _in_a_reminder(self, rule: Segment) -> list[Segment]:
        own = (file for file in self._files.scoped if file.name == rule.path)
        return segments.in_a_reminder(rule, next(map(self._in_the_table, own), rule.path or ""))

    def _view(self, file: Path) -> str:
        text = self._tree.read(file) or ""
        if (size := len(text.encode())) > facts.LARGEST_VIEW_BYTES:
            return f"File too large to read at once ({size / 1024:.1f} KB)."
        return text


def _joined(pieces: Iterable[Segment]) -> str:
    return "".join(piece.text for piece in pieces)
