"""This module makes a session of a log: it prices the turns and counts the documents."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import zip_longest

from ctxscope.agents import registry
from ctxscope.agents.base import Log
from ctxscope.agents.versions import numbers
from ctxscope.assembly import unseen_head
from ctxscope.assembly.billing import Biller
from ctxscope.assembly.counting.count import (
    CountedMessage,
    CountedRequest,
    MessageCounter,
    count_each_turn,
    count_request,
)
from ctxscope.assembly.counting.layout import lay_out, lay_out_after
from ctxscope.assembly.counting.replay import StepCache
from ctxscope.assembly.counting.turn_cursor import TurnCursor
from ctxscope.assembly.options import Options
from ctxscope.assembly.pending_compaction import LogWithPendingTurn
from ctxscope.assembly.repo.current_files import CurrentFiles
from ctxscope.assembly.thresholds import Threshold, resolve_threshold
from ctxscope.model.basis import Basis
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Document, Part, Section, UnseenPiece, Window
from ctxscope.model.enums import INSTRUCTION_KINDS, Fidelity, Kind, Missing, WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.profile import AgentProfile
from ctxscope.model.segment import Message, Segment
from ctxscope.model.session import Bill, SessionSummary, TurnDelta
from ctxscope.model.setup import Setup
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn, turn_rows
from ctxscope.model.usage import PricedUsage
from ctxscope.tokens import pricing
from ctxscope.tokens.framing.base import MessageSizer
from ctxscope.tokens.framing.select import SizerChooser
from ctxscope.tokens.tokenizers.base import Tokenizer
from ctxscope.wire.json_values import Json
from ctxscope.workspace import markdown

_CLEAR_EXCESS = 50
_CLEAR_EXCESS_SHARE = 0.01
_TURNS_SEARCHED_FOR_A_TITLE = 5

_PASSES_KEPT = 8
_MILLION = 1_000_000


class LogSession:
    """This implements `Session` over any agent's log."""

    is_repo_view = False

    def __init__(self, ref: str, agent: str, log: Log, options: Options) -> None:
        self.ref = ref
        self.short_ref = ref
        """Messages name the session by this. It is what the user typed, and may be empty."""
        self.agent = agent
        self._logged = log
        log.name_read_tools(options.read_tools)
        self._options = options
        self._biller = Biller(log, options)
        self._includes_pending_turn = False
        self._use(log)

    def _use(self, log: Log) -> None:
        self._log = log
        options = self._options
        self._steps = StepCache(log)
        self._sizers = SizerChooser(
            log.turns, log.step, model=options.model, tokenizer=options.tokenizer
        )
        self._recent_passes = lru_cache(_PASSES_KEPT)(self._passes)
        self._current_files = CurrentFiles(self.agent, log)
        self._counters: dict[MessageSizer, MessageCounter] = {}
        self._thresholds: dict[tuple[str, int, int | None], Threshold] = {}
        for derived in ("turns", "bill", "_peaks"):
            self.__dict__.pop(derived, None)

    def refresh(self) -> bool:
        changed = self._logged.refresh()
        if changed:
            self._use(self._logged)
            if self._includes_pending_turn:
                self.include_pending_turn()
        return changed

    def include_pending_turn(self) -> None:
        """Whenever the log ends on a compaction, add what the agent will start from as a turn."""
        self._includes_pending_turn = True
        if self._log is self._logged and self._logged.ends_on_compaction:
            self._use(LogWithPendingTurn(self._logged, self.compaction_plan(self.document())))

    @property
    def ends_on_compaction(self) -> bool:
        return self._logged.ends_on_compaction

    @cached_property
    def turns(self) -> Sequence[Turn]:
        priced = tuple(map(self._biller.priced, self._logged.turns))
        return (*priced, *self._log.turns[len(priced) :])

    @property
    def has_turns(self) -> bool:
        return bool(self._log.turns)

    @cached_property
    def bill(self) -> Bill:
        return self._biller.bill(self.turns)

    @property
    def warnings(self) -> Sequence[str]:
        return [*self._logged.warnings, *self._logged.notices, *self._untested_client()]

    def _untested_client(self) -> Iterator[str]:
        tested = registry.agents(self.agent)[0].newest_tested
        version = self._logged.client_version(len(self._logged.turns)) if self.has_turns else None
        if tested and version and numbers(version) > numbers(tested):
            yield (
                f"{self.agent} {version} is newer than {tested}, the newest that ctxscope was "
                "tested with, so some figures may be wrong; `ctxscope doctor` checks them"
            )

    @property
    def id(self) -> str:
        return self._log.info().id

    @property
    def git_branch(self) -> str | None:
        return self._log.info().git_branch

    @property
    def title(self) -> str:
        first_turns = self._log.turns[:_TURNS_SEARCHED_FOR_A_TITLE]
        prompts = (self._log.activity(turn.turn).prompt for turn in first_turns)
        return self._log.info().title or one_line(next(filter(None, prompts), "(no prompt)"), 100)

    def summary(self) -> SessionSummary:
        info = self._log.info()
        bill = self.bill if self.has_turns else Bill()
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
            own_cost=bill.own,
            cost=bill.total,
            has_subagents=bool(bill.subagents),
            unpriced=dict(bill.unpriced),
            warnings=(*self.warnings, *bill.warnings),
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
        is_exact = chosen.reported is not None and tokenizer.basis is Basis.COUNTED
        unseen_basis = Basis.REPORTED if is_exact else Basis.ESTIMATED
        parts = lay_out(
            request, first.turn, carried, unseen_basis, self._unseen_head(chosen, request)
        )

        model = self._options.model or chosen.model
        window = resolve_window(
            self._options.window,
            self._log.window(chosen.turn, model),
            model,
            self._peaks.get(chosen.model, request.counted),
        )
        threshold = self._threshold(chosen, model, window.tokens)
        fidelity = self._log.fidelity(chosen.turn)
        is_pending = chosen.turn > len(self._logged.turns)
        compacted_since = chosen.turn == len(self._logged.turns) and self.ends_on_compaction
        count_warnings = (
            *tokenizer.caveats,
            *dict.fromkeys(filter(None, (tokenizer.caveat(part.text) for part in parts))),
            *_excess_warning(request.counted, chosen.reported, tokenizer.basis),
            *_repeat_warnings(parts),
            *self._overruled_tokenizer(chosen),
            *filter(None, [threshold.warning]),
            *_usage_warnings(chosen, request, is_pending, compacted_since),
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
            threshold=threshold.tokens,
            reported=chosen.reported,
            counted=request.counted,
            assumed_unseen=request.assumed_unseen,
            client_version=self._client_version(chosen),
            is_pending=is_pending,
            compacted_since=compacted_since,
            parts=tuple(parts),
            warnings=warnings,
            other_warnings=other_warnings,
        )

    def _client_version(self, turn: Turn) -> str | None:
        if self.is_repo_view:
            return registry.agents(self.agent)[0].newest_tested
        return self._log.client_version(turn.turn)

    def _unseen_head(self, turn: Turn, request: CountedRequest) -> Sequence[UnseenPiece]:
        if self._options.sizes_only:
            return ()
        sizer = self._sizers.for_turn(turn)
        return unseen_head.pieces(self._log, turn.turn, request, sizer, self._current_files)

    def _threshold(self, turn: Turn, model: str, window: int) -> Threshold:
        key = (model, window, self._log.threshold(turn.turn, model, window))
        if key not in self._thresholds:
            self._thresholds[key] = resolve_threshold(self._log, *key)
        return self._thresholds[key]

    def _overruled_tokenizer(self, turn: Turn) -> Iterator[str]:
        if named := self._sizers.overruled_name(turn):
            yield (
                f"the usage fits the tokenizer {self.tokenizer(turn.turn).name}, so ctxscope "
                f"counts with that, though the name {one_line(turn.model)} implies {named}"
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

    def has_own_tokenizer(self, turn: int) -> bool:
        return self.tokenizer(turn).basis is Basis.COUNTED

    @property
    def profile(self) -> AgentProfile:
        return registry.agents(self.agent)[0].profile

    def passes(self, turn: int) -> Sequence[PricedUsage]:
        return self._recent_passes(turn)

    def _passes(self, turn: int) -> Sequence[PricedUsage]:
        chosen = self._turn(turn)
        passes = self._biller.usage(chosen) if chosen.reported else ()
        last_first = reversed(passes)
        in_order = sorted(last_first, key=lambda usage: usage.input != chosen.reported)
        return [PricedUsage(usage, self._biller.prices(usage, chosen)) for usage in in_order]

    def request_id(self, turn: int) -> str:
        return self._logged.request_id(turn) if self._turn(turn).reported else ""

    @property
    def log(self) -> Log:
        return self._logged

    def branch(self, turn: int) -> Sequence[int]:
        branch = [self.number(turn)]
        turns = turn_rows(self._log.turns)
        while parent := turns[branch[-1] - 1].parent:
            branch.append(parent)
        return branch[::-1]

    def compactions(self, turn: int) -> int:
        turns = turn_rows(self._log.turns)
        return sum(turns[number - 1].compacted for number in self.branch(turn))

    def segments(self, turn: int, *, only_typed: bool = False) -> Iterator[tuple[int, Segment]]:
        seen = set()
        for number, messages in self._messages_along(self.branch(turn), only_typed):
            for segment in (segment for message in messages for segment in message.segments):
                if (key := (segment.id, hash(segment.text))) not in seen:
                    seen.add(key)
                    yield number, segment

    def _messages_along(
        self, branch: Sequence[int], only_typed: bool
    ) -> Iterator[tuple[int, Sequence[Message]]]:
        turns = turn_rows(self._log.turns)
        for done, (turn, after) in enumerate(zip_longest(branch, branch[1:])):
            self._options.progress("Reading the turns", done, len(branch))
            if not only_typed or self._log.may_add_typed_text(turn):
                yield turn, self._log.step(turn).messages
            # No later request need carry the last reply, or the one that a compaction follows.
            if after is None or turns[after - 1].compacted:
                yield after or turn + 1, self._log.reply_and_results(turn)
                if after or turn == len(self._log.turns):
                    yield after or turn + 1, self._log.unsent_messages(turn)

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


def _usage_warnings(
    turn: Turn, request: CountedRequest, is_pending: bool, compacted_since: bool
) -> Iterator[str]:
    if is_pending:
        yield "the agent has compacted and sent no request since, so the size is an estimate"
    elif request.assumed_unseen:
        yield f"the log has no usable usage for turn {turn.turn}, so its size is an estimate"
    if compacted_since:
        yield compacted_since_warning(turn.turn)


def compacted_since_warning(turn: int) -> str:
    return f"the agent has compacted since turn {turn}; `ctxscope compaction` shows what is left"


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
