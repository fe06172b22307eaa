"""This module presents a Copilot CLI session, or one of its subagents, as a log."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path

from ctxscope.agents.base import AutomaticCompaction, Log, LogAddress, SessionInfo, SubagentLog
from ctxscope.agents.copilot import compaction, facts
from ctxscope.agents.copilot.labels.messages import Messages
from ctxscope.agents.copilot.labels.system_prompt import SystemPrompts
from ctxscope.agents.copilot.log import locations
from ctxscope.agents.copilot.log.entries import Entry, Prompt
from ctxscope.agents.copilot.log.events import MAIN, Events
from ctxscope.agents.copilot.log.history import History, Request
from ctxscope.agents.jsonl import unknown_records
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, UnseenPiece, Window
from ctxscope.model.enums import Missing, WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import BlockType, Message, Step
from ctxscope.model.session import Progress
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.turn import Activity, Turn
from ctxscope.model.usage import FIVE_MINUTES, ONE_HOUR, UP_TO_AN_HOUR, Usage
from ctxscope.wire.json_values import Json, as_count, as_object, as_text, as_time
from ctxscope.workspace.paths import ProjectPaths

_MOST_RESUMES_NAMED = 3
_MOST_FILES_NAMED = 5


def open_log(path: Path, thread: str | None, progress: Progress) -> Log:
    events = Events(path, progress)
    if thread is not None and thread not in events.subagents:
        raise CtxscopeError(f"{path} has no subagent {thread!r}")
    return CopilotLog(events, thread or MAIN)


class CopilotLog(Log):
    may_outgrow_threshold = True  # Requests go on while the summary is being written.

    def __init__(self, events: Events, thread: str) -> None:
        self._events = events
        self._thread = thread
        self._take_in()

    def refresh(self) -> bool:
        has_grown = self._events.refresh() or self._events.file.scanned != self._scanned
        if has_grown:
            self._take_in()
        return has_grown

    def _take_in(self) -> None:
        self._scanned = self._events.file.scanned
        self._history = self._events.histories.get(self._thread) or History("", "")
        self._requests = list(self._history.requests)
        self.turns = [_turn(number, each) for number, each in enumerate(self._requests, 1)]
        self._context = as_object(self._events.start.get("context"))
        self._cwd = well_formed(as_text(self._context.get("cwd"))) or None
        root = well_formed(as_text(self._context.get("gitRoot"))) or self._cwd
        self.paths = ProjectPaths(root)
        self._messages = Messages(self.paths, self._cwd)
        self._system_prompts = SystemPrompts(self.paths, self._cwd)

    @property
    def warnings(self) -> list[str]:
        unknown = unknown_records(self._events.path.name, self._events.unknown)
        return [*self._events.file.warnings, *unknown]

    @property
    def notices(self) -> list[str]:
        return [
            f"the resume after turn {lost.after_turn} dropped {self._named(lost.paths)}; "
            "the agent sends such a file again only when it reads a file that it applies to"
            for lost in self._history.lost_files[-_MOST_RESUMES_NAMED:]
        ]

    @property
    def unknown_records(self) -> Mapping[str, int]:
        return self._events.unknown

    def info(self) -> SessionInfo:
        events = self._events
        subagent = events.subagents.get(self._thread)
        started, updated = as_time(events.start.get("startTime")), as_time(events.updated)
        if subagent and self.turns:
            started, updated = self.turns[0].time, self.turns[-1].time
        return SessionInfo(
            id=self._thread or one_line(as_text(events.start.get("sessionId")) or events.path.stem),
            title=subagent.label if subagent else one_line(locations.title(events.path)) or None,
            cwd=self._cwd,
            git_branch=one_line(as_text(self._context.get("branch"))) or None,
            started=started,
            updated=updated,
        )

    def client_version(self, turn: int) -> str | None:
        return one_line(self._requests[turn - 1].version) or None

    def request_id(self, turn: int) -> str:
        return as_text(self._requests[turn - 1].usage.get("apiCallId"))

    def subagents(self) -> list[SubagentLog]:
        events = self._events
        return [
            SubagentLog(
                ref=LogAddress(events.path, thread).ref,
                label=subagent.label,
                open=partial(CopilotLog, events, thread),
                stamp=len(requests),
                type=subagent.type,
                task=subagent.task,
            )
            for thread, subagent in events.subagents.items()
            if subagent.parent == self._thread and (requests := events.histories[thread].requests)
        ]

    def step(self, turn: int) -> Step:
        request = self._requests[turn - 1]
        head = self._system_prompts.head(request.system_prompt)
        if turn == 1 or request.compacted:
            return Step(head=head, dropped=None, messages=self._messages.labelled(request.sent))
        parent = self._requests[turn - 2]
        shared = _shared_length(parent, request)
        added = self._messages.labelled(request.entries[shared : request.length])
        return Step(head=head, dropped=parent.length - shared, messages=added)

    def request(self, turn: int) -> Json:
        request = self._requests[turn - 1]
        is_anthropic = as_text(request.usage.get("apiEndpoint")).endswith("/messages")
        write = self._messages.anthropic_body if is_anthropic else self._messages.chat_body
        return {"model": request.model, **write(request.system_prompt, request.sent)}

    def missing(self, turn: int) -> Sequence[Missing]:
        request = self._requests[turn - 1]
        head = () if request.system_prompt else (Missing.SYSTEM_PROMPT, Missing.INSTRUCTION_FILES)
        return (*head, Missing.TOOLS)

    def unseen_head(self, turn: int) -> Sequence[UnseenPiece]:
        usage = self._requests[turn - 1].usage
        tools = as_count(usage.get("availableToolCount"))
        label = f"Definitions of {tools:,} tools" if tools > 1 else "Tool definitions"
        tokens = as_count(usage.get("toolTokenCount"))
        return [UnseenPiece("tools", f"{label}, by the agent's count", tokens)] if tokens else []

    def usage(self, turn: int) -> Sequence[Usage]:
        """A summary's cost joins the next turn's, or the last turn's if there is no next."""
        request = self._requests[turn - 1]
        later = self._history.other_usage if turn == len(self._requests) else []
        if not as_count(request.usage.get("inputTokens")):
            return ()
        passes = (*request.other_usage, *later, request.usage)
        return [_usage(figures, self.turns[turn - 1].model) for figures in passes]

    def activity(self, turn: int) -> Activity:
        request = self._requests[turn - 1]
        answered = self._requests[turn - 2].newest_key if turn > 1 else 0
        newest_first = (request.entries[at] for at in reversed(range(request.length)))
        new = takewhile(lambda entry: entry.key > answered, newest_first)
        prompt = next((e for e in new if isinstance(e, Prompt) and (e.typed or e.is_task)), None)
        reply = self._messages.labelled([request.reply] if request.reply else [])
        segments = (segment for message in reply for segment in message.segments)
        return Activity(
            prompt=(prompt.typed or self._messages.task(prompt)) if prompt else None,
            calls=tuple(s.call for s in segments if s.call and s.block_type is BlockType.CALL),
            text=request.reply.text.strip() if request.reply else "",
        )

    def window(self, turn: int, model: str) -> Window:
        if limit := as_count(self._requests[turn - 1].usage.get("maxPromptTokens")):
            return Window(limit, WindowSource.LOG)
        return Window(facts.GUESSED_WINDOW, WindowSource.GUESS)

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return compaction.threshold(window)

    def automatic_compactions(self) -> Sequence[AutomaticCompaction]:
        return [AutomaticCompaction(*each) for each in self._history.automatic_compactions]

    @property
    def ends_on_compaction(self) -> bool:
        return bool(self.turns) and self._history.has_compacted

    def messages_after_compaction(self) -> Sequence[Message]:
        return self._messages.labelled(self._history.entries)

    def unsent_messages(self, turn: int) -> Sequence[Message]:
        unsent = self._history.unsent.get(turn, [])
        if turn == len(self._requests) and not self.ends_on_compaction:
            sent = self._requests[turn - 1].newest_key
            unsent = [e for e in self._history.entries if isinstance(e, Prompt) and e.key > sent]
        return self._messages.labelled(unsent)

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        request = self._requests[turn - 1]
        is_last = turn == len(self._requests)
        results = request.results or (self._history.open_results() if is_last else [])
        entries: list[Entry] = [request.reply, *results] if request.reply else []
        return self._messages.labelled(entries)

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        return compaction.compaction_plan(parts, reply_and_results)

    def _named(self, paths: Sequence[str]) -> str:
        named = ", ".join(one_line(self.paths.relative(p)) for p in paths[:_MOST_FILES_NAMED])
        more = len(paths) - _MOST_FILES_NAMED
        return f"{named} and {more:,} more" if more > 0 else named


def _shared_length(parent: Request, request: Request) -> int:
    if parent.entries is request.entries:
        return parent.length
    pairs = zip(parent.sent, request.sent, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _usage(figures: Json, model: str) -> Usage:
    """`inputTokens` includes both cache figures."""
    size = as_count(figures.get("inputTokens"))
    read = min(as_count(figures.get("cacheReadTokens")), size)
    written = min(as_count(figures.get("cacheWriteTokens")), size - read)
    model = one_line(as_text(figures.get("model"))) or model
    is_for_an_hour = as_count(figures.get("cacheTtlSeconds")) >= ONE_HOUR.shortest.total_seconds()
    asked_for = ONE_HOUR if is_for_an_hour else FIVE_MINUTES
    return Usage(
        model=model,
        uncached=size - read - written,
        cache_read=read,
        cache_write=written,
        cache_write_1h=written if is_for_an_hour else 0,
        output=as_count(figures.get("outputTokens")),
        cache_lifetime=asked_for if "claude" in model else UP_TO_AN_HOUR,
    )


def _turn(number: int, request: Request) -> Turn:
    usage = _usage(request.usage, one_line(request.model) or "unknown")
    return Turn(
        turn=number,
        parent=number - 1 or None,
        time=as_time(request.time),
        model=usage.model,
        reported=usage.input or None,
        cache_read=usage.cache_read if usage.input else None,
        cache_write=usage.cache_write if usage.input else None,
        output=usage.output if usage.input else None,
        compacted=request.compacted,
    )
