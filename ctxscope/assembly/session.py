"""A log's session, with its turns priced and its documents counted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from ctxscope.agents.protocol import Log
from ctxscope.assembly import windows
from ctxscope.assembly.branch import Branches, Held
from ctxscope.assembly.meters import Meters
from ctxscope.assembly.on_disk import OnDisk
from ctxscope.assembly.options import Options
from ctxscope.assembly.parts import Layout, lay_out
from ctxscope.assembly.passage import Passage
from ctxscope.assembly.tally import Counted, Tallies
from ctxscope.model.compaction import Outlook
from ctxscope.model.document import Document, Part, Section
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.prices import Prices
from ctxscope.model.segment import Message, Segment
from ctxscope.model.session import Moment, SessionSummary, Subagent
from ctxscope.model.setup import Setup
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn, Usage, outline
from ctxscope.model.vocabulary import INSTRUCTION_KINDS, Basis
from ctxscope.tokens import catalog
from ctxscope.tokens.base import Tokenizer
from ctxscope.tokens.meter import Meter
from ctxscope.wire.values import Json
from ctxscope.workspace import markdown

_CLEAR_EXCESS, _CLEAR_EXCESS_SHARE = 50, 0.01
_TURNS_SEARCHED_FOR_A_TITLE = 5


class LogSession:
    """Implements `Session` over any agent's log."""

    def __init__(self, ref: str, agent: str, log: Log, options: Options) -> None:
        self.ref = ref
        self.agent = agent
        self._log = log
        self._options = options
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._branches = Branches(self._log)
        self._meters = Meters(self._log, self._options)
        self._on_disk = OnDisk(self.agent, self._log)
        self._tallies: dict[Meter, Tallies] = {}
        for derived in ("turns", "subagents", "_peaks"):
            self.__dict__.pop(derived, None)

    def refresh(self) -> bool:
        changed = self._log.refresh()
        if changed:
            self._start_afresh()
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
    def title(self) -> str:
        first_turns = self._log.turns[:_TURNS_SEARCHED_FOR_A_TITLE]
        prompts = (self._log.activity(turn.turn).prompt for turn in first_turns)
        return self._log.about().title or one_line(next(filter(None, prompts), "(no prompt)"), 100)

    def summary(self) -> SessionSummary:
        about = self._log.about()
        costs = [turn.cost for turn in self.turns if turn.cost is not None]
        return SessionSummary(
            ref=self.ref,
            agent=self.agent,
            id=about.id,
            title=self.title,
            cwd=about.cwd,
            branch=about.branch,
            started=about.started,
            updated=about.updated,
            turns=len(self.turns),
            peak=max(self._peaks.values(), default=None),
            cost=sum(costs) if costs else None,
        )

    def number(self, turn: int) -> int:
        """A turn's number from the start, given one that may count from the end."""
        count = len(self._log.turns)
        if not count:
            reasons = "".join(f"\n{warning}" for warning in self.warnings)
            raise CtxscopeError(f"{self.ref} holds no request to a model yet{reasons}")
        if not 1 <= abs(turn) <= count:
            raise CtxscopeError(
                f"turn {turn} is out of range: {self.ref} has turns 1 to {count} "
                f"(or -{count} to -1, from the end)"
            )
        return turn if turn > 0 else count + turn + 1

    def activity(self, turn: int) -> Activity:
        return self._log.activity(self.number(turn))

    def request(self, turn: int = -1) -> Json:
        return self._log.request(self.number(turn))

    def tokenizer(self, turn: int = -1) -> Tokenizer:
        return self._meters.of(self._turn(turn)).tokenizer

    def counts(self) -> list[int]:
        """Every turn's count, in one pass."""
        counts = []
        for turn in self._log.turns:
            self._options.progress("Counting turns", turn.turn, len(self._log.turns))
            counts.append(self._tallies_for(turn).counted(turn))
        return counts

    def document(self, turn: int = -1) -> Document:
        chosen = self._turn(turn)
        tokenizer, walk = self.tokenizer(turn), self._tallies_for(chosen).walk_to(chosen)
        first = self._branches.since_compaction(chosen.turn)[0]
        carried = {} if self._options.sizes_only else self._branches.carried_into(first)
        parts = lay_out(walk, first.turn, carried, tokenizer.basis)
        model = self._options.model or chosen.model
        window = windows.settle(
            self._options.window,
            self._log.window(chosen.turn, model),
            model,
            self._peaks.get(chosen.model, walk.counted),
        )
        return Document(
            agent=self.agent,
            model=model,
            source=self.ref,
            turn=chosen.turn,
            turns=len(self._log.turns),
            fidelity=self._log.fidelity(chosen.turn),
            tokenizer=tokenizer.name,
            basis=tokenizer.basis,
            window=window.tokens,
            window_source=window.source,
            threshold=self._log.threshold(chosen.turn, model, window.tokens),
            reported=chosen.reported,
            counted=walk.counted,
            parts=tuple(parts),
            warnings=(
                *self.warnings,
                *tokenizer.caveats,
                *dict.fromkeys(filter(None, (tokenizer.caveat(part.text) for part in parts))),
                *_excess(walk.counted, chosen.reported, tokenizer.basis),
                *_repeats(parts),
                *self._stale(parts),
            ),
        )

    def sections(self, part: Part, turn: int) -> Sequence[Section]:
        count, lines = self.counter(turn), self.file_lines(part)
        return [
            replace(
                each,
                tokens=count(each.text),
                first_line=lines[each.first_line - 1],
                last_line=lines[each.last_line - 1],
            )
            for each in markdown.sections(part.text)
        ]

    def file_lines(self, part: Part) -> Sequence[int]:
        saved = part.file_text or (part.path and self._log.paths.read(part.path))
        return markdown.line_numbers(part.text, saved or part.text)

    def counter(self, turn: int) -> Callable[[str], int]:
        return self.tokenizer(turn).count_embedded

    def billing(self, turn: int) -> tuple[Usage, Prices | None] | None:
        chosen = self._turn(turn)
        usage = next((u for u in reversed(self._usage(chosen)) if u.input == chosen.reported), None)
        return (usage, catalog.prices(usage, chosen.time, self._options.prices)) if usage else None

    def branch(self, turn: int) -> Sequence[int]:
        lineage, turns = [self.number(turn)], outline(self._log.turns)
        while parent := turns[lineage[-1] - 1].parent:
            lineage.append(parent)
        return lineage[::-1]

    def compactions(self, turn: int) -> int:
        turns = outline(self._log.turns)
        return sum(turns[each - 1].compacted for each in self.branch(turn))

    def segments(self, turn: int) -> Iterator[tuple[int, Segment]]:
        seen = set()
        for each, messages in self._messages_along(self.branch(turn)):
            for segment in (segment for message in messages for segment in message.segments):
                if (key := (segment.id, hash(segment.text))) not in seen:
                    seen.add(key)
                    yield each, segment

    def _messages_along(self, branch: Sequence[int]) -> Iterator[tuple[int, Sequence[Message]]]:
        for done, (turn, after) in enumerate(zip_longest(branch, branch[1:])):
            self._options.progress("Reading the turns", done, len(branch))
            yield turn, self._log.step(turn).messages
            # No later request need carry the last reply, or the one that a compaction follows.
            if after is None or self._log.turns[after - 1].compacted:
                yield turn + 1, self._log.aftermath(turn)

    def moments(self, turns: Sequence[int]) -> Iterator[Moment]:
        moment = Passage(self._branches)
        for done, turn in enumerate(map(self._turn, turns)):
            self._options.progress("Following the turns", done, len(turns))
            moment.move_to(turn, self._tallies_for(turn))
            yield moment

    def outlook(self, document: Document) -> Outlook:
        meter = self._meters.of(self._turn(document.turn))
        layout = Layout(None, after=document.parts)
        for message in self._log.aftermath(document.turn):
            entered = [document.turn + 1] * len(message.segments)
            layout.add(Counted(Held(message, entered), meter.measure(message)), entered)
        return self._log.outlook(document.turn, document.parts, layout.parts)

    def setup(self) -> Setup | None:
        return self._on_disk.setup

    def _stale(self, parts: Sequence[Part]) -> Iterable[str]:
        return self._on_disk.changes(parts)

    def _turn(self, turn: int) -> Turn:
        return self._log.turns[self.number(turn) - 1]

    def _tallies_for(self, turn: Turn) -> Tallies:
        meter = self._meters.of(turn)
        if meter not in self._tallies:
            self._tallies[meter] = Tallies(self._branches, meter, self._options.progress)
        return self._tallies[meter]

    def _usage(self, turn: Turn) -> Sequence[Usage]:
        passes, model = self._log.usage(turn.turn), self._options.model
        return [replace(usage, model=model) for usage in passes] if model else passes

    def _cost(self, turn: Turn) -> float | None:
        costs = [catalog.cost(each, turn.time, self._options.prices) for each in self._usage(turn)]
        return None if not costs or None in costs else sum(filter(None, costs), 0.0)

    @cached_property
    def _peaks(self) -> dict[str, int]:
        """The largest reported turn of each model."""
        peaks: dict[str, int] = {}
        for turn in outline(self._log.turns):
            if turn.reported and turn.reported > peaks.get(turn.model, 0):
                peaks[turn.model] = turn.reported
        return peaks


def _excess(counted: int, reported: int | None, basis: Basis) -> Iterator[str]:
    if reported and counted - reported > max(_CLEAR_EXCESS, reported * _CLEAR_EXCESS_SHARE):
        yield (
            f"the parts are {basis} at {counted:,} tokens, more than the {reported:,} reported: "
            "some logged text was not sent, or the model has another tokenizer"
        )


def _repeats(parts: list[Part]) -> Iterator[str]:
    copies: dict[str, list[str]] = {}
    for part in parts:
        if part.kind in INSTRUCTION_KINDS:
            copies.setdefault(part.text, []).append(part.label)
    for labels in copies.values():
        if len(labels) > 1:
            names = one_line(", ".join(dict.fromkeys(labels)))
            yield f"repeated instructions, sent and counted {len(labels)} times: {names}"
