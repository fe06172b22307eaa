"""Places the tokens that the provider reported and the log does not hold."""

from dataclasses import dataclass

_ROUNDING = 2
"""A step that is off by no more than this says nothing of where text entered."""


@dataclass(slots=True)
class Unseen:
    turn: int
    after: int
    """How many messages come before it."""
    tokens: int


class Reckoning:
    """Follows a branch turn by turn. Its entries always add up to the latest shortfall."""

    def __init__(self) -> None:
        self.entries: list[Unseen] = []
        self._total = 0

    def add(self, turn: int, messages: int, shortfall: int) -> None:
        change, self._total = max(shortfall, 0) - self._total, max(shortfall, 0)
        if not self.entries:
            self.entries.append(Unseen(turn, 0, change))
        elif abs(change) <= _ROUNDING and self.entries[0].tokens + change >= 0:
            self.entries[0].tokens += change
        elif change > 0:
            self.entries.append(Unseen(turn, max(messages, 1), change))
        else:
            self._shrink(-change)

    def _shrink(self, excess: int) -> None:
        """Text that vanishes again is most likely the newest that was unseen."""
        while len(self.entries) > 1 and self.entries[-1].tokens <= excess:
            excess -= self.entries.pop().tokens
        self.entries[-1].tokens -= excess
