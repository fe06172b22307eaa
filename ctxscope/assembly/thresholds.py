"""This module checks the size at which an agent should compact against what its log shows."""

from typing import NamedTuple

from ctxscope.agents.base import Log
from ctxscope.model.turn import turn_rows

TOLERANCE = 0.1
"""Agents go by a rough count of their own, so a smaller difference is no evidence."""
_LOWEST_SHARE_OF_A_REFUSAL = 0.9


class Threshold(NamedTuple):
    tokens: int | None
    warning: str | None = None


def resolve_threshold(log: Log, model: str, window: int, expected: int | None) -> Threshold:
    turns = turn_rows(log.turns)
    sent = sorted(turn.reported for turn in turns if turn.reported and turn.model == model)
    largest = sent[-1] if sent else 0
    if largest > window:  # The user is asking about another window than the session had.
        return Threshold(expected)
    sizes = (c.size for c in log.automatic_compactions() if turns[c.after_turn - 1].model == model)
    # The threshold lies between the largest request that was sent and the smallest that was not.
    seen = min((size for size in sizes if size >= largest * (1 - TOLERANCE)), default=None)
    if expected is None:
        is_early = seen is not None and seen < window * _LOWEST_SHARE_OF_A_REFUSAL
        return (
            _corrected(seen, "only once the window is full")
            if seen and is_early
            else Threshold(None)
        )
    oversize = [size for size in sent[-2:] if size > expected * (1 + TOLERANCE)]
    was_outgrown = len(oversize) > 1 and not log.may_outgrow_threshold
    if seen and (was_outgrown or seen < expected * (1 - TOLERANCE)):
        return _corrected(seen, f"at {expected:,}")
    if was_outgrown:
        warning = (
            f"this session grew to {largest:,} tokens, though ctxscope expected the agent to "
            f"compact at {expected:,}, so its threshold is not known"
        )
        return Threshold(None, warning)
    return Threshold(expected)


def _corrected(seen: int, expected: str) -> Threshold:
    warning = (
        f"the agent compacted this session at {seen:,} tokens, though ctxscope expected it "
        f"{expected}, so it takes {seen:,} as the threshold"
    )
    return Threshold(seen, warning)
