"""Chooses each model's vocabulary and framing, by its name and then by the log's own figures."""

from datetime import UTC, datetime
from itertools import islice

from ctxscope.agents.protocol import Log
from ctxscope.assembly.options import Options
from ctxscope.model.segment import Form, Message
from ctxscope.model.turn import Turn, outline
from ctxscope.model.vocabulary import Basis
from ctxscope.tokens import choice
from ctxscope.tokens import claude_framing as framing
from ctxscope.tokens.claude_framing import ClaudeMeter
from ctxscope.tokens.meter import Meter
from ctxscope.tokens.openai_framing import OpenAIMeter

_CLAUDE_METERS = (
    ("claude-3.0", framing.CLAUDE_3),
    ("claude-4.7", framing.CLAUDE_4_7),
    ("claude-4.7", framing.CLAUDE_4_7_AT_LAUNCH),
    ("claude-4.8", framing.CLAUDE_4_8),
)
_FRAMING_CHANGED = datetime(2026, 5, 1, tzinfo=UTC)
_OLDER_VOCABULARY, _AT_MOST_OF_THE_NEWER, _FRAMINGS_DIFFER_BY = "claude-3.0", 0.95, 30
_SMALL_STEP = 1500
_PROBES, _STEPS_TRIED, _HITS_THAT_SETTLE = 20, 60, 3

_Probe = tuple[tuple[Message, ...], int]


class Meters:
    def __init__(self, log: Log, options: Options) -> None:
        self._log = log
        self._options = options
        self._chosen: dict[str, Meter] = {}

    def of(self, turn: Turn) -> Meter:
        if turn.model not in self._chosen:
            self._chosen[turn.model] = self._choose(turn)
        return self._chosen[turn.model]

    def _choose(self, turn: Turn) -> Meter:
        """Some logs name one model and were served with another's vocabulary."""
        first = next(each.turn for each in outline(self._log.turns) if each.model == turn.model)
        named = self._named(self._log.turns[first - 1])
        if self._options.tokenizer or self._options.model or not isinstance(named, ClaudeMeter):
            return named
        if named.tokenizer.basis is Basis.ESTIMATED:
            return named
        probes = self._probes(turn.model)
        needed = min(_HITS_THAT_SETTLE, max(len(probes), 2))
        if len(probes) < needed:
            return named
        steps = [(_count(named, messages), growth) for messages, growth in probes]
        if sum(abs(counted - growth) <= 1 for counted, growth in steps) >= needed:
            return named
        # A vocabulary takes long to load, so only those that the misses point to are tried.
        others = (
            ClaudeMeter(choice.by_name(name), frames)
            for name, frames in _CLAUDE_METERS
            if sum(_could_explain(name, named.tokenizer.name, *step) for step in steps) >= needed
        )
        return next((meter for meter in others if _hits(meter, probes) >= needed), named)

    def _named(self, turn: Turn) -> Meter:
        tokenizer = choice.choose(self._options.model or turn.model, self._options.tokenizer)
        frames = next((f for name, f in _CLAUDE_METERS if name == tokenizer.name), None)
        if frames is None:
            return OpenAIMeter(tokenizer)
        if frames is framing.CLAUDE_4_7 and turn.time and turn.time < _FRAMING_CHANGED:
            frames = framing.CLAUDE_4_7_AT_LAUNCH
        return ClaudeMeter(tokenizer, frames)

    def _probes(self, model: str) -> list[_Probe]:
        """Small steps whose every block can be counted, each with its reported growth."""
        turns = outline(self._log.turns)
        small = (
            (turn.turn, growth)
            for turn in turns
            if turn.model == model and turn.parent and not turn.compacted
            if 0
            < (growth := (turn.reported or 0) - (turns[turn.parent - 1].reported or 0))
            < _SMALL_STEP
        )
        steps = ((self._log.step(turn), growth) for turn, growth in islice(small, _STEPS_TRIED))
        plain = (
            (step.messages, growth)
            for step, growth in steps
            if step.dropped == 0
            and all(s.form is not Form.HIDDEN_THINKING for m in step.messages for s in m.segments)
        )
        return list(islice(plain, _PROBES))


def _count(meter: Meter, messages: tuple[Message, ...]) -> int:
    return sum(count.tokens for message in messages for count in meter.measure(message))


def _hits(meter: Meter, probes: list[_Probe]) -> int:
    return sum(abs(_count(meter, messages) - growth) <= 1 for messages, growth in probes)


def _could_explain(other: str, named: str, counted: int, growth: int) -> bool:
    """The newer vocabulary takes more tokens than the older; framings differ by a few."""
    if (other == _OLDER_VOCABULARY) == (named == _OLDER_VOCABULARY):
        return abs(counted - growth) <= _FRAMINGS_DIFFER_BY
    return (
        growth < counted * _AT_MOST_OF_THE_NEWER if other == _OLDER_VOCABULARY else growth > counted
    )
