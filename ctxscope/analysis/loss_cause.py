"""This module works out why some text left the document on a turn."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from ctxscope.model.enums import Kind
from ctxscope.model.segment import Segment
from ctxscope.model.turn import Turn


class LossKind(Enum):
    COMPACTION = auto()
    REWIND = auto()
    CLEARED_RESULT = auto()
    REWRITTEN_HISTORY = auto()


class LossCause(NamedTuple):
    kind: LossKind
    rewound_to: int | None = None
    """A rewind went back to this turn, or to the start if it is None."""

    def __str__(self) -> str:
        """Name the cause as JSON prints it."""
        match self.kind:
            case LossKind.COMPACTION:
                return "compaction"
            case LossKind.REWIND if self.rewound_to:
                return f"rewind to turn {self.rewound_to}"
            case LossKind.REWIND:
                return "rewind to the start"
            case LossKind.CLEARED_RESULT:
                return "cleared result"
        return "the agent rewrote the history"


def cause_of_loss(turn: Turn, previous_turn: int | None, lost: Iterable[Segment]) -> LossCause:
    if turn.compacted:
        return LossCause(LossKind.COMPACTION)
    if turn.parent != previous_turn:
        return LossCause(LossKind.REWIND, turn.parent)
    if any(segment.kind in (Kind.FILES, Kind.TOOL_OUTPUT) for segment in lost):
        return LossCause(LossKind.CLEARED_RESULT)
    return LossCause(LossKind.REWRITTEN_HISTORY)
