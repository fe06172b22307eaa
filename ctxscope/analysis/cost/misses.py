"""This module finds what changed on a turn that missed the prompt cache, during a pass."""

from collections.abc import Sequence

from ctxscope.analysis.cache_miss import TOOLS_CHANGED, FirstChange, MissReason
from ctxscope.analysis.lifetimes import PartLifetime
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind
from ctxscope.model.segment import THINKING_BLOCKS, Segment
from ctxscope.model.session import TurnDelta

_SETUP_KINDS = frozenset({Kind.TOOLS, Kind.SYSTEM, *INSTRUCTION_KINDS})
_THINKING_DROPPED = FirstChange("the model's earlier thinking", "was dropped", MissReason.THINKING)
_HISTORY_CHANGED = FirstChange("an earlier message", "was changed or removed", MissReason.HISTORY)


def first_change(
    delta: TurnDelta, entered: Sequence[tuple[Segment, PartLifetime]], left: Sequence[PartLifetime]
) -> tuple[int, FirstChange | None]:
    """Return the tokens before the first change to what the parent sent, and that change."""
    gone = {lifetime.id: lifetime for lifetime in left if lifetime.kind in _SETUP_KINDS}
    for segment, lifetime in entered:
        if lifetime.id in gone or (lifetime.kind is Kind.TOOLS and lifetime.call and delta.removed):
            change = "changed" if lifetime.id in gone else "added"
            return delta.start(segment), FirstChange(lifetime.label, f"was {change}")
    if any(segment.changes_tools for segment, _ in entered):
        return 0, TOOLS_CHANGED
    if gone:
        first = min(gone.values(), key=lambda lifetime: lifetime.order)
        return 0, FirstChange(first.label, "was removed")
    if not left:
        return delta.size, None
    first = min(left, key=lambda lifetime: lifetime.order)
    shared = delta.start(delta.added[0]) if delta.added else delta.size
    return shared, _THINKING_DROPPED if first.block_type in THINKING_BLOCKS else _HISTORY_CHANGED
