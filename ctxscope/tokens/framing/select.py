"""This module chooses a model's tokenizer and framing, by name and then by the log's figures."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import islice

from ctxscope.model.basis import Basis
from ctxscope.model.segment import BlockType, Message, Step
from ctxscope.model.turn import Turn, turn_rows
from ctxscope.tokens.framing import claude
from ctxscope.tokens.framing.base import MessageSizer
from ctxscope.tokens.framing.claude import ClaudeSizer
from ctxscope.tokens.framing.openai import OpenAISizer
from ctxscope.tokens.tokenizers import select

_CLAUDE_SIZERS = (
    ("claude-3.0", claude.CLAUDE_3),
    ("claude-4.7", claude.CLAUDE_4_7),
    ("claude-4.7", claude.CLAUDE_4_7_AT_LAUNCH),
    ("claude-4.8", claude.CLAUDE_4_8),
)
_FRAMING_CHANGED = datetime(2026, 5, 1, tzinfo=UTC)
_OLDER_TOKENIZER = "claude-3.0"
_OLDER_TO_NEWER_RATIO = 0.95
"""The older tokenizer needs at most this share of the tokens that the newer one needs."""
_LARGEST_FRAMING_DIFFERENCE = 30
_SMALL_STEP = 1500
_PROBES = 20
_STEPS_TRIED = 60
_HITS_THAT_SETTLE = 3

_Probe = tuple[tuple[Message, ...], int]


class SizerChooser:
    def __init__(
        self,
        turns: Sequence[Turn],
        step: Callable[[int], Step],
        *,
        model: str | None,
        tokenizer: str | None,
    ) -> None:
        """`model` and `tokenizer` are the user's overrides, if any."""
        self._turns = turns
        self._step = step
        self._model = model
        self._tokenizer = tokenizer
        self._chosen: dict[str, MessageSizer] = {}

    def for_turn(self, turn: Turn) -> MessageSizer:
        if turn.model not in self._chosen:
            self._chosen[turn.model] = self._choose(turn)
        return self._chosen[turn.model]

    def overruled_name(self, turn: Turn) -> str | None:
        """Return the tokenizer that the model's name implies, if its usage fits another."""
        named = self._named(turn).tokenizer.name
        return None if self.for_turn(turn).tokenizer.name == named else named

    def _choose(self, turn: Turn) -> MessageSizer:
        """Some logs name one model and were served with another's vocabulary."""
        first = next(row.turn for row in turn_rows(self._turns) if row.model == turn.model)
        named = self._named(self._turns[first - 1])
        if self._tokenizer or self._model or not isinstance(named, ClaudeSizer):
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
            ClaudeSizer(select.by_name(name), frames)
            for name, frames in _CLAUDE_SIZERS
            if sum(_could_explain(name, named.tokenizer.name, *step) for step in steps) >= needed
        )
        return next((sizer for sizer in others if _hits(sizer, probes) >= needed), named)

    def _named(self, turn: Turn) -> MessageSizer:
        tokenizer = select.choose(self._model or turn.model, self._tokenizer)
        frames = next((f for name, f in _CLAUDE_SIZERS if name == tokenizer.name), None)
        if frames is None:
            return OpenAISizer(tokenizer, self._model or turn.model)
        if frames is claude.CLAUDE_4_7 and turn.time and turn.time < _FRAMING_CHANGED:
            frames = claude.CLAUDE_4_7_AT_LAUNCH
        if frames is claude.CLAUDE_3 and "opus-4-6" in (self._model or turn.model):
            frames = claude.OPUS_4_6
        return ClaudeSizer(tokenizer, frames)

    def _probes(self, model: str) -> list[_Probe]:
        """Find small steps whose every block can be counted, each with its reported growth."""
        turns = turn_rows(self._turns)
        growths = (
            (turn.turn, (turn.reported or 0) - (turns[turn.parent - 1].reported or 0))
            for turn in turns
            if turn.model == model and turn.parent and not turn.compacted
        )
        small = ((turn, growth) for turn, growth in growths if 0 < growth < _SMALL_STEP)
        steps = ((self._step(turn), growth) for turn, growth in islice(small, _STEPS_TRIED))
        plain = (
            (step.messages, growth)
            for step, growth in steps
            if step.dropped == 0
            and all(
                s.block_type is not BlockType.HIDDEN_THINKING
                for m in step.messages
                for s in m.segments
            )
        )
        return list(islice(plain, _PROBES))


def _count(sizer: MessageSizer, messages: tuple[Message, ...]) -> int:
    return sum(count.tokens for message in messages for count in sizer.measure(message))


def _hits(sizer: MessageSizer, probes: list[_Probe]) -> int:
    return sum(abs(_count(sizer, messages) - growth) <= 1 for messages, growth in probes)


def _could_explain(other: str, named: str, counted: int, growth: int) -> bool:
    """The newer vocabulary takes more tokens than the older; framings differ by a few."""
    if (other == _OLDER_TOKENIZER) == (named == _OLDER_TOKENIZER):
        return abs(counted - growth) <= _LARGEST_FRAMING_DIFFERENCE
    return (
        growth < counted * _OLDER_TO_NEWER_RATIO if other == _OLDER_TOKENIZER else growth > counted
    )
