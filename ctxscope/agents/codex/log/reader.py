"""This module reads the session of one Codex rollout."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import groupby, takewhile
from pathlib import Path

from ctxscope.agents.base import AutomaticCompaction, Log, SessionInfo, SubagentLog, subagent_file
from ctxscope.agents.codex import compaction, facts
from ctxscope.agents.codex.labels import instructions, tool_calls
from ctxscope.agents.codex.labels.messages import CodexLabels
from ctxscope.agents.codex.log import items, locations
from ctxscope.agents.codex.log.index import Exchange, Item
from ctxscope.agents.codex.log.rollout import Rollout
from ctxscope.agents.codex.planning.instruction_files import load
from ctxscope.agents.codex.settings import Settings, has_built_in_provider
from ctxscope.agents.versions import plain_version
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Kind, Missing, WindowSource
from ctxscope.model.lazy import LazyList
from ctxscope.model.segment import BlockType, Message, Step, ToolCall
from ctxscope.model.session import Progress, no_progress
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.turn import Activity, Turn, TurnRow
from ctxscope.model.usage import ServiceTier, Usage
from ctxscope.wire import responses
from ctxscope.wire.json_values import Json, as_object, as_text, as_time, as_usage_count
from ctxscope.workspace.paths import ProjectPaths
from ctxscope.workspace.tree import Tree

_TIERS = {"priority": ServiceTier.FAST, "fast": ServiceTier.FAST, "flex": ServiceTier.FLEX}
_INLINE_HEAD = 2
"""Where tools are sent as an item, they and the base prompt open the history."""


class CodexLog(Log):
    def __init__(self, path: Path, progress: Progress) -> None:
        self._path = path
        self._progress = progress
        self._rollout = Rollout(path, progress)
        self._build_turns()

    def refresh(self) -> bool:
        if not self._rollout.file.changed():
            return False
        if self._rollout.file.only_grew():
            self._rollout.scan()
        else:
            self._rollout = Rollout(self._path, self._progress)
        self._build_turns()
        return True

    def _build_turns(self) -> None:
        self._meta = self._rollout.read_meta()
        self._cwd = well_formed(as_text(self._meta.get("cwd")))
        self.paths = ProjectPaths(self._cwd)
        self._labels = CodexLabels(self.paths, lambda: self._instruction_files, self._describe)
        self._heads: dict[tuple[Item, ...], Message] = {}
        self._last_listed: tuple[Exchange | None, tuple[Message, ...]] = None, ()
        self._requests = [
            request for request in self._rollout.index.requests if not request.inherited
        ]
        self._reasoning = {
            request.history[request.length].name: as_usage_count(
                request.usage.get("reasoning_output_tokens")
            )
            for request in self._rollout.index.requests
            if request.usage and request.length < len(request.history)
        }
        self._numbers = {request: number for number, request in enumerate(self._requests, 1)}
        rows = [_turn_row(request, self._numbers) for request in self._requests]
        self.turns = LazyList(rows, cache(partial(_turn, self._requests, self._is_built_in)))

    @property
    def warnings(self) -> Sequence[str]:
        return self._rollout.warnings

    @property
    def unknown_records(self) -> Mapping[str, int]:
        return self._rollout.index.unknown

    def client_version(self, turn: int) -> str | None:
        return plain_version(as_text(self._meta.get("cli_version")))

    def info(self) -> SessionInfo:
        return SessionInfo(
            id=one_line(locations.id_of(self._path)),
            title=one_line(as_text(self._meta.get("agent_path"))) or None,
            cwd=self._cwd or None,
            git_branch=one_line(as_text(as_object(self._meta.get("git")).get("branch"))) or None,
            started=as_time(self._meta.get("timestamp")),
            updated=as_time(self._rollout.index.updated),
        )

    def subagents(self) -> Sequence[SubagentLog]:
        return [
            subagent_file(path, label, partial(CodexLog, path, no_progress))._replace(
                type=locations.role_of(path)
            )
            for path, label in locations.subagents(self._path, as_text(self._meta.get("id")))
        ]

    def step(self, turn: int) -> Step:
        request = self._requests[turn - 1]
        head = self._head(request)
        start = self._shared_length(turn)
        if start is not None:
            return Step(
                head=head,
                dropped=0,
                messages=self._messages(request.history[start : request.length]),
            )
        return Step(head=head, dropped=None, messages=self._all_messages(request))

    def _all_messages(self, request: Exchange) -> tuple[Message, ...]:
        """Each prompt makes a turn list all its messages, so this goes on from the last list."""
        earlier, messages = self._last_listed
        start = earlier.length if earlier and earlier.history is request.history else 0
        if not 0 < start <= request.length:
            start, messages = _head_length(request), ()
        added = self._messages(request.history[start : request.length])
        self._last_listed = request, _without_old_reasoning((*messages, *added))
        return self._last_listed[1]

    def request(self, turn: int) -> Json:
        request = self._requests[turn - 1]
        inline = _head_length(request) > 0
        sent = [
            items.on_the_wire(item, inline_tools=inline, built_in_provider=self._is_built_in)
            for item in items.read(request.history[: request.length])[0]
        ]
        base = [items.message("developer", self._base)] if self._base and not inline else []
        return {"model": self.turns[turn - 1].model, "input": base + sent}

    def missing(self, turn: int) -> Sequence[Missing]:
        missing = []
        if not _head_length(self._requests[turn - 1]):
            missing += [Missing.TOOLS] if self._base else [Missing.SYSTEM_PROMPT, Missing.TOOLS]
        if self.warnings:
            missing.append(Missing.RECORDS)
        return missing

    def activity(self, turn: int) -> Activity:
        request = self._requests[turn - 1]
        newest = takewhile(lambda item: not item.by_model, _backwards(request))
        asked = [item for item in newest if item.typed and item.position is None][:1]
        prompts = [s.typed_text for m in self._messages(asked) for s in m.segments if s.typed]
        replies = [
            s for m in self.reply_and_results(turn) if m.role == "assistant" for s in m.segments
        ]
        calls = tuple(segment.call for segment in replies if segment.call)
        text = " ".join(s.text for s in replies if s.block_type is BlockType.TEXT)
        return Activity(" ".join(prompts) or None, calls, text or "(no reply)")

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        request = self._requests[turn - 1]
        history, end = request.history, request.length
        while end < len(history) and history[end].by_model:
            end += 1
        while end < len(history) and history[end].type.endswith("_output"):
            end += 1
        return self._messages(history[request.length : end])

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        return compaction.compaction_plan(
            parts, reply_and_results, built_in_provider=self._is_built_in
        )

    def usage(self, turn: int) -> Sequence[Usage]:
        request = self._requests[turn - 1]
        model = self.turns[turn - 1].model
        tier = _TIERS.get(request.tier or "", ServiceTier.STANDARD)
        if request.tier is None and facts.HAS_DEFAULT_TIERS.holds(self.client_version(turn) or ""):
            tier = facts.of_model(model).default_tier
        passes = filter(None, (*request.summarising, request.usage))
        return [replace(_usage(figures, model), tier=tier) for figures in passes]

    def automatic_compactions(self) -> Sequence[AutomaticCompaction]:
        forced = self._rollout.index.forced_compactions
        return [
            AutomaticCompaction(self._numbers[r], size) for r, size in forced if r in self._numbers
        ]

    @property
    def ends_on_compaction(self) -> bool:
        return bool(self.turns) and self._rollout.index.history_after_compaction is not None

    def messages_after_compaction(self) -> Sequence[Message]:
        history = self._rollout.index.history_after_compaction or []
        has_head = bool(history) and history[0].type == "additional_tools"
        return self._messages(history[_INLINE_HEAD if has_head else 0 :])

    def window(self, turn: int, model: str) -> Window:
        request = self._requests[turn - 1]
        if request.window and model == self.turns[turn - 1].model:
            return Window(request.window, WindowSource.LOG)
        return self._settings.window(model)

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return compaction.threshold(window, self._settings)

    def _shared_length(self, turn: int) -> int | None:
        """Count the items that a turn's parent sent, if the turn only adds to them."""
        request = self._requests[turn - 1]
        parent = self.turns[turn - 1].parent
        if parent is None or request.compacted:
            return None
        start = self._requests[parent - 1].length
        new = request.history[start : request.length]
        if not any(item.typed for item in new):
            return start
        earlier = takewhile(lambda item: not item.typed, _backwards(self._requests[parent - 1]))
        return None if any(item.type == "reasoning" for item in (*new, *earlier)) else start

    def _head(self, request: Exchange) -> Message:
        stored = tuple(request.history[: _head_length(request)])
        if stored not in self._heads:
            segments = [
                segment for message in self._messages(stored) for segment in message.segments
            ]
            if not stored and self._base:
                segments = [responses.system_prompt(self._base)]
            self._heads[stored] = Message(role="developer", segments=tuple(segments))
        return self._heads[stored]

    def _messages(self, indexed: Sequence[Item]) -> tuple[Message, ...]:
        sent, names = items.read(indexed)
        found = responses.messages(sent, self._labels, names)
        runs = groupby(zip(sent, names, strict=True), key=lambda pair: responses.is_reply(pair[0]))
        sizes = (self._reasoning.get(next(run)[1]) for by_model, run in runs if by_model)
        return tuple(
            message._replace(reasoning_tokens=next(sizes))
            if message.role == "assistant"
            else message
            for message in found
        )

    def _describe(self, item: Json, call: ToolCall) -> ToolCall:
        place = self._rollout.index.commands.get(call.id)
        event = as_object(place[0].read([place[1]])[0].get("payload")) if place else {}
        return tool_calls.describe(
            item, call, as_object(event.get("item")) or event, self._cwd, self.paths
        )

    @property
    def _base(self) -> str:
        return well_formed(as_text(as_object(self._meta.get("base_instructions")).get("text")))

    @property
    def _is_built_in(self) -> bool:
        return has_built_in_provider(self._meta)

    @cached_property
    def _tree(self) -> Tree:
        return Tree.around(self._directory)

    @property
    def _directory(self) -> Path:
        """A directory recorded on another system stands for one with nothing in it."""
        return Path(self._cwd) if Path(self._cwd).is_absolute() else self._path.absolute()

    @cached_property
    def _settings(self) -> Settings:
        return Settings(self._tree, self._directory)

    @cached_property
    def _instruction_files(self) -> Sequence[instructions.InstructionFile]:
        return load(self._tree, self._settings)[0]


def _turn_row(request: Exchange, numbers: dict[Exchange, int]) -> TurnRow:
    parent = numbers.get(request.parent) if request.parent else None
    reported = as_usage_count(request.usage.get("input_tokens")) or None
    model = request.model or "unknown"
    return TurnRow(numbers[request], parent, model, reported, request.compacted)


def _turn(requests: Sequence[Exchange], is_built_in: bool, row: TurnRow) -> Turn:
    request = requests[row.turn - 1]
    usage = _usage(request.usage, row.model)
    known = row.reported is not None
    return Turn(
        turn=row.turn,
        parent=row.parent,
        time=as_time(request.time),
        model=row.model,
        reported=row.reported,
        cache_read=usage.cache_read if known else None,
        cache_write=usage.cache_write if known else None,
        output=usage.output if known else None,
        compacted=request.compacted,
        is_cached_unasked=is_built_in and not usage.cache_write,
    )


def _usage(figures: Json, model: str) -> Usage:
    """The input includes what was cached."""
    whole = as_usage_count(figures.get("input_tokens"))
    read = min(as_usage_count(figures.get("cached_input_tokens")), whole)
    written = min(as_usage_count(figures.get("cache_write_input_tokens")), whole - read)
    output = as_usage_count(figures.get("output_tokens"))
    return Usage(
        model=model,
        uncached=whole - read - written,
        cache_read=read,
        cache_write=written,
        output=output,
    )


def _head_length(request: Exchange) -> int:
    is_inline = request.length >= _INLINE_HEAD and request.history[0].type == "additional_tools"
    return _INLINE_HEAD if is_inline else 0


def _backwards(request: Exchange) -> Iterator[Item]:
    return (request.history[at] for at in range(request.length - 1, -1, -1))


def _without_old_reasoning(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Reasoning is sent again, but the server drops what came before the newest prompt."""
    prompted = (
        at for at, m in enumerate(messages) if any(s.kind is Kind.PROMPT for s in m.segments)
    )
    last = max(prompted, default=0)
    return (*map(_without_reasoning, messages[:last]), *messages[last:])


def _without_reasoning(message: Message) -> Message:
    kept = tuple(s for s in message.segments if s.block_type is not BlockType.HIDDEN_THINKING)
    return message if len(kept) == len(message.segments) else message._replace(segments=kept)
