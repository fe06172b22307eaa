"""This module makes a session of a log: it prices the turns and counts the documents."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from ctxscope.agents import registry
from ctxscope.agents.base import Log
from ctxscope.assembly.counting.count import (
    CountedMessage,
    MessageCounter,
    count_each_turn,
    count_request,
)
from ctxscope.assembly.counting.layout import lay_out, lay_out_after
from ctxscope.assembly.counting.replay import StepCache
from ctxscope.assembly.counting.turn_cursor import TurnCursor
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.current_files import CurrentFiles
from ctxscope.model.basis import Basis
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Document, Part, Section, Window
from ctxscope.model.enums import INSTRUCTION_KINDS, Fidelity, Kind, Missing, WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Segment
from ctxscope.model.session import SessionSummary, Subagent, TurnDelta
from ctxscope.model.setup import Setup
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn, turn_rows
from ctxscope.model.usage import Prices, Usage
from ctxscope.tokens import pricing
from ctxscope.tokens.framing.base import MessageSizer
from ctxscope.tokens.framing.select import SizerChooser
from ctxscope.tokens.tokenizers.base import Tokenizer
from ctxscope.wire.json_values import Json
from ctxscope.workspace import markdown

_CLEAR_EXCESS = 50
_CLEAR_EXCESS_SHARE = 0.01
_TURNS_SEARCHED_FOR_A_TITLE = 5

_MILLION = 1_000_000


class LogSession:
    """This implements `Session` over any agent's log."""

    is_repo_view = False

    def __init__(self, ref: str, agent: str, log: Log, options: Options) -> None:
        self.ref = ref
        self.short_ref = ref
        """Messages name the session by this. It is what the user typed, and may be empty."""
        self.agent = agent
        self._log = log
        self._options = options
        self._clear_caches()

    def _clear_caches(self) -> None:
        log, options = self._log, self._options
        self._steps = StepCache(log)
        self._sizers = SizerChooser(
            log.turns, log.step, model=options.model, tokenizer=options.tokenizer
        )
        self._current_files = CurrentFiles(self.agent, log)
        self._counters: dict[MessageSizer, MessageCounter] = {}
        for derived in ("turns", "subagents", "_peaks"):
            self.__dict__.pop(derived, None)

    def refresh(self) -> bool:
        changed = self._log.refresh()
        if changed:
            self._clear_caches()
        return changed

    @cached_property
    def turns(self) -> Sequence[Turn]:
        return tuple(replace(turn, cost=self._cost(turn)) for turn in self._log.turns)

    @property
    def has_turns(self) -> bool:
        return bool(self._log.turns)

    @cached_property
    def subagents(self) -> Sequence[Subagent]:
        return self._log.subagents()

    @property
    def warnings(self) -> Sequence[str]:
        return self._log.warnings

    @property
    def id(self) -> str:
        return self._log.info().id

    @property
    def title(self) -> str:
        first_turns = self._log.turns[:_TURNS_SEARCHED_FOR_A_TITLE]
        prompts = (self._log.activity(turn.turn).prompt for turn in first_turns)
        return self._log.info().title or one_line(next(filter(None, prompts), "(no prompt)"), 100)

    def summary(self) -> SessionSummary:
        info = self._log.info()
        costs = [turn.cost for turn in self.turns if turn.cost is not None]
        return SessionSummary(
            ref=self.ref,
            agent=self.agent,
            id=info.id,
            title=self.title,
            cwd=info.cwd,
            git_branch=info.git_branch,
            started=info.started,
            updated=info.updated,
            turns=len(self.turns),
            peak=max(self._peaks.values(), default=None),
            cost=sum(costs) if costs else None,
        )

    def number(self, turn: int) -> int:
        count = len(self._log.turns)
        name = self.short_ref or "this session"
        if not count:
            reasons = "".join(f"\n{warning}" for warning in self.warnings)
            raise CtxscopeError(f"{name} holds no request to a model yet{reasons}")
        if not 1 <= abs(turn) <= count:
            raise CtxscopeError(
                f"turn {turn} is out of range: {name} has turns 1 to {count} "
                f"(or -{count} to -1, from the end)"
            )
        return turn if turn > 0 else count + turn + 1

    def activity(self, turn: int) -> Activity:
        return self._log.activity(self.number(turn))

    def request(self, turn: int = -1) -> Json:
        return self._log.request(self.number(turn))

    def tokenizer(self, turn: int = -1) -> Tokenizer:
        return self._sizers.for_turn(self._turn(turn)).tokenizer

    def counts(self) -> list[int]:
        """Count every turn, in one pass."""
        turns, progress = self._log.turns, self._options.progress
        counts: list[int] = []
        for count in count_each_turn(turns, self._steps, self._counter_for, progress):
            counts.append(count)
            progress("Counting turns", len(counts), len(turns))
        return counts

    def document(self, turn: int = -1) -> Document:
        """Replay and count the turn's request, then lay it out as parts."""
        chosen = self._turn(turn)
        tokenizer = self.tokenizer(turn)
        counter = self._counter_for(chosen)
        request = count_request(chosen, self._steps, counter, self._options.progress)
        first = self._steps.since_compaction(chosen.turn)[0]
        carried = {} if self._options.sizes_only else self._steps.carried_into(first)
        parts = lay_out(request, first.turn, carried, tokenizer.basis)

        model = self._options.model or chosen.model
        window = resolve_window(
            self._options.window,
            self._log.window(chosen.turn, model),
            model,
            self._peaks.get(chosen.model, request.counted),
        )
        fidelity = self._log.fidelity(chosen.turn)
        count_warnings = (
            *tokenizer.caveats,
            *dict.fromkeys(filter(None, (tokenizer.caveat(part.text) for part in parts))),
            *_excess_warning(request.counted, chosen.reported, tokenizer.basis),
            *_repeat_warnings(parts),
        )
        if self.is_repo_view:  # Its log's only warnings are its load issues.
            other_warnings = count_warnings
            warnings = (*self.warnings, *count_warnings)
        else:
            changes = self._current_files.changes(parts)
            other_warnings = warnings = (*self.warnings, *count_warnings, *changes)
        return Document(
            agent=self.agent,
            model=model,
            source=self.ref,
            turn=chosen.turn,
            turns=len(self._log.turns),
            fidelity=fidelity,
            missing=self._missing(chosen, parts) if fidelity is Fidelity.PARTIAL else (),
            tokenizer=tokenizer.name,
            basis=tokenizer.basis,
            window=window.tokens,
            window_source=window.source,
            threshold=self._log.threshold(chosen.turn, model, window.tokens),
            reported=chosen.reported,
            counted=request.counted,
            parts=tuple(parts),
            warnings=warnings,
            other_warnings=other_warnings,
        )

    def _missing(self, turn: Turn, parts: Sequence[Part]) -> tuple[Missing, ...]:
        missing = self._log.missing(turn.turn)
        if any(part.kind is Kind.INSTRUCTIONS for part in parts):
            return tuple(what for what in missing if what is not Missing.INSTRUCTION_FILES)
        return tuple(missing)

    def sections(self, part: Part, turn: int) -> Sequence[Section]:
        count = self.counter(turn)
        lines = self.file_lines(part)
        return [
            replace(
                section,
                tokens=count(section.text),
                first_line=lines[section.first_line - 1],
                last_line=lines[section.last_line - 1],
            )
            for section in markdown.sections(part.text)
        ]

    def file_lines(self, part: Part) -> Sequence[int]:
        saved = part.file_text or (part.path and self._log.paths.read(part.path))
        return markdown.line_numbers(part.text, saved or part.text)

    def counter(self, turn: int) -> Callable[[str], int]:
        return self.tokenizer(turn).count_embedded

    def billing(self, turn: int) -> tuple[Usage, Prices | None] | None:
        chosen = self._turn(turn)
        usage = next((u for u in reversed(self._usage(chosen)) if u.input == chosen.reported), None)
        return (usage, pricing.prices(usage, chosen.time, self._options.prices)) if usage else None

    def branch(self, turn: int) -> Sequence[int]:
        branch = [self.number(turn)]
        turns = turn_rows(self._log.turns)
        while parent := turns[branch[-1] - 1].parent:
            branch.append(parent)
        return branch[::-1]

    def compactions(self, turn: int) -> int:
        turns = turn_rows(self._log.turns)
        return sum(turns[number - 1].compacted for number in self.branch(turn))

    def segments(self, turn: int) -> Iterator[tuple[int, Segment]]:
        seen = set()
        for number, messages in self._messages_along(self.branch(turn)):
            for segment in (segment for message in messages for segment in message.segments):
                if (key := (segment.id, hash(segment.text))) not in seen:
                    seen.add(key)
                    yield number, segment

    def _messages_along(self, branch: Sequence[int]) -> Iterator[tuple[int, Sequence[Message]]]:
        for done, (turn, after) in enumerate(zip_longest(branch, branch[1:])):
            self._options.progress("Reading the turns", done, len(branch))
            yield turn, self._log.step(turn).messages
            # No later request need carry the last reply, or the one that a compaction follows.
            if after is None or self._log.turns[after - 1].compacted:
                yield turn + 1, self._log.reply_and_results(turn)

    def iter_deltas(self, turns: Sequence[int]) -> Iterator[TurnDelta]:
        cursor = TurnCursor(self._steps, self._options.progress)
        for done, turn in enumerate(map(self._turn, turns)):
            self._options.progress("Following the turns", done, len(turns))
            cursor.move_to(turn, self._counter_for(turn))
            yield cursor

    def compaction_plan(self, document: Document) -> CompactionPlan:
        sizer = self._sizers.for_turn(self._turn(document.turn))
        turn = document.turn
        following = (
            CountedMessage(message, [turn + 1] * len(message.segments), sizer.measure(message))
            for message in self._log.reply_and_results(turn)
        )
        parts = document.parts
        return self._log.compaction_plan(turn, parts, lay_out_after(parts, following))

    def find_forged_notice(self, segment: Segment) -> int | None:
        # A file or a request body can reach any agent, so each agent is asked.
        for agent in registry.AGENTS:
            if agent.find_forged_notice and (at := agent.find_forged_notice(segment)) is not None:
                return at
        return None

    def setup(self) -> Setup | None:
        return self._current_files.setup

    def _turn(self, turn: int) -> Turn:
        return self._log.turns[self.number(turn) - 1]

    def _counter_for(self, turn: Turn) -> MessageCounter:
        sizer = self._sizers.for_turn(turn)
        if sizer not in self._counters:
            self._counters[sizer] = MessageCounter(sizer)
        return self._counters[sizer]

    def _usage(self, turn: Turn) -> Sequence[Usage]:
        passes = self._log.usage(turn.turn)
        model = self._options.model
        return [replace(usage, model=model) for usage in passes] if model else passes

    def _cost(self, turn: Turn) -> float | None:
        costs = [
            pricing.cost(usage, turn.time, self._options.prices) for usage in self._usage(turn)
        ]
        return None if not costs or None in costs else sum(filter(None, costs), 0.0)

    @cached_property
    def _peaks(self) -> dict[str, int]:
        """Return the largest reported turn of each model."""
        peaks: dict[str, int] = {}
        for turn in turn_rows(self._log.turns):
            if turn.reported and turn.reported > peaks.get(turn.model, 0):
                peaks[turn.model] = turn.reported
        return peaks


def _excess_warning(counted: int, reported: int | None, basis: Basis) -> Iterator[str]:
    if reported and counted - reported > max(_CLEAR_EXCESS, reported * _CLEAR_EXCESS_SHARE):
        yield (
            f"the parts are {basis} at {counted:,} tokens, more than the {reported:,} reported: "
            "some logged text was not sent, or the model has another tokenizer"
        )


def _repeat_warnings(parts: list[Part]) -> Iterator[str]:
    copies: dict[str, list[str]] = {}
    for part in parts:
        if part.kind in INSTRUCTION_KINDS:
            copies.setdefault(part.text, []).append(part.label)
    for labels in copies.values():
        if len(labels) > 1:
            names = one_line(", ".join(dict.fromkeys(labels)))
            yield f"the same instructions are sent and counted {len(labels)} times: {names}"


def resolve_window(flag: int | None, from_agent: Window, model: str, largest: int) -> Window:
    """`largest` is the largest request that the model is known to have accepted."""
    if flag:
        return Window(flag, WindowSource.FLAG)
    window = from_agent
    if window.source is WindowSource.GUESS and (listed := pricing.window(model)):
        window = Window(listed, WindowSource.CATALOG)
    if largest > window.tokens:
        return Window(math.ceil(largest / _MILLION) * _MILLION, WindowSource.GUESS)
    return window
