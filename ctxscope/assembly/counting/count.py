"""The second stage counts a turn's messages, and reconciles them with the reported total."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from ctxscope.assembly.counting.replay import Replay, StepCache
from ctxscope.model.segment import Message, Step
from ctxscope.model.session import Progress
from ctxscope.model.turn import Turn
from ctxscope.tokens.framing.base import MessageSizer, SegmentSize

_MOST_MESSAGES_KEPT = 40_000
_ROUNDING_ERROR = 2
"""A step that is off by no more than this says nothing about where text entered."""


class CountedMessage(NamedTuple):
    """`entered` and `sizes` hold one item for each of the message's segments."""

    message: Message
    entered: Sequence[int]
    sizes: Sequence[SegmentSize]


@dataclass(slots=True)
class UnseenTokens:
    """The provider reported these tokens from `turn` on, but the log does not hold their text."""

    turn: int
    messages_before: int
    tokens: int


class MessageCounter:
    """This measures each message once, however many turns carry it."""

    def __init__(self, sizer: MessageSizer) -> None:
        self._sizer = sizer
        self._measured: dict[int, tuple[Message, list[SegmentSize], int]] = {}

    def measure(self, message: Message, *, is_head: bool = False) -> tuple[list[SegmentSize], int]:
        """Return the size of each segment, and their total."""
        # Hashing a message would read all of it, so the key is its id. The entry keeps it alive.
        known = self._measured.get(id(message))
        if known is None:
            if len(self._measured) >= _MOST_MESSAGES_KEPT:
                self._measured.clear()
            sizes = self._sizer.measure_head(message) if is_head else self._sizer.measure(message)
            total = sum(size.tokens for size in sizes)
            known = self._measured[id(message)] = (message, sizes, total)
        return known[1], known[2]


class UnseenTracker:
    """This follows a branch turn by turn. Its entries always add up to the latest shortfall."""

    def __init__(self) -> None:
        self.entries: list[UnseenTokens] = []
        self._total = 0

    def add(self, turn: int, messages: int, shortfall: int) -> None:
        """Record that a turn of this many messages was reported `shortfall` above its count."""
        change = max(shortfall, 0) - self._total
        self._total += change
        if not self.entries:
            self.entries.append(UnseenTokens(turn, 0, change))
        elif abs(change) <= _ROUNDING_ERROR and self.entries[0].tokens + change >= 0:
            self.entries[0].tokens += change
        elif change > 0:
            self.entries.append(UnseenTokens(turn, max(messages, 1), change))
        else:
            self._shrink(-change)

    def before(self, message: int) -> int:
        """Sum the entries that come before a message. Most callers ask about the last ones."""
        if not message:
            return sum(e.tokens for e in self.entries[:1] if not e.messages_before)
        later = takewhile(lambda entry: entry.messages_before > message, reversed(self.entries))
        return self._total - sum(entry.tokens for entry in later)

    def keep_only_head(self, turn: int) -> None:
        head = self.entries[0].tokens if self.entries else 0
        self.entries = [UnseenTokens(turn, 0, head)] if head else []
        self._total = head

    def _shrink(self, excess: int) -> None:
        """Take from the newest entries first, since their text is the likeliest to have left."""
        while len(self.entries) > 1 and self.entries[-1].tokens <= excess:
            excess -= self.entries.pop().tokens
        self.entries[-1].tokens -= excess


class CountedRequest:
    """This holds one turn's counted messages, and can advance to a child of that turn."""

    def __init__(self, counter: MessageCounter) -> None:
        self.counter = counter
        self._replay = Replay()
        self._unseen = UnseenTracker()
        self._turn: Turn | None = None
        self._reporting_model: str | None = None
        """This model reported the unseen tokens. It is None if a compaction came after it."""
        self.head = CountedMessage(*self._replay.head, ())
        self.messages: list[CountedMessage] = []
        self._head_tokens = 0
        self._tokens_before = [0]

    def advance(self, turn: Turn, step: Step) -> int:
        """Replay, count and reconcile one more turn. Return how many messages are unchanged."""
        kept = self._replay.apply(turn.turn, step)

        sizes, self._head_tokens = self.counter.measure(step.head, is_head=True)
        self.head = CountedMessage(*self._replay.head, sizes)
        del self._tokens_before[kept + 1 :], self.messages[kept:]
        for message, entered in self._replay.messages[kept:]:
            sizes, total = self.counter.measure(message)
            self.messages.append(CountedMessage(message, entered, sizes))
            self._tokens_before.append(self._tokens_before[-1] + total)

        self._reconcile(turn)
        self._turn = turn
        return kept

    def _reconcile(self, turn: Turn) -> None:
        """A turn with no usage keeps its parent's unseen tokens, less those that were compacted."""
        if turn.compacted:
            self._reporting_model = None
            if self._turn and self._turn.reported is None:
                self._unseen = UnseenTracker()
            self._unseen.keep_only_head(turn.turn)
        if turn.reported is not None:
            if turn.model != self._reporting_model:  # Another model has another hidden prefix.
                self._unseen = UnseenTracker()
            self._unseen.add(turn.turn, len(self.messages), turn.reported - self.counted)
            self._reporting_model = turn.model

    @property
    def counted(self) -> int:
        return self._head_tokens + self._tokens_before[-1]

    @property
    def unseen(self) -> list[UnseenTokens]:
        return [entry for entry in self._unseen.entries if entry.tokens]

    @property
    def unseen_head(self) -> int:
        return self._unseen.before(0)

    @property
    def assumed_unseen(self) -> int:
        is_reported = self._turn and self._turn.reported is not None
        return 0 if is_reported else sum(entry.tokens for entry in self.unseen)

    def start_of(self, message: int) -> int:
        """Return how many tokens come before the message at this position."""
        return self._head_tokens + self._tokens_before[message] + self._unseen.before(message)


def count_request(
    turn: Turn, steps: StepCache, counter: MessageCounter, progress: Progress
) -> CountedRequest:
    """Advance from the last compaction, or from the start, to a turn."""
    request = CountedRequest(counter)
    turns = steps.since_compaction(turn.turn)
    if turns[0].parent and all(earlier.reported is None for earlier in turns):
        # Only the turns before the compaction can tell how much is unseen.
        turns = steps.since_compaction(turns[0].parent) + turns
    for done, earlier in enumerate(turns):
        progress("Counting", done, len(turns))
        request.advance(earlier, steps.step(earlier.turn))
    return request


def count_each_turn(
    turns: Iterable[Turn],
    steps: StepCache,
    counter_for: Callable[[Turn], MessageCounter],
    progress: Progress,
) -> Iterator[int]:
    """Yield each turn's total alone. A turn that only adds to its parent costs what it added."""
    message_totals: dict[tuple[MessageCounter, int | None], int] = {}
    for turn in turns:
        counter = counter_for(turn)
        step = steps.step(turn.turn)
        _, head = counter.measure(step.head, is_head=True)
        added = sum(counter.measure(message)[1] for message in step.messages)
        if step.dropped is None:
            total = added
        elif step.dropped == 0 and (counter, turn.parent) in message_totals:
            total = message_totals[counter, turn.parent] + added
        else:
            total = count_request(turn, steps, counter, progress).counted - head
        message_totals[counter, turn.turn] = total
        yield head + total
