"""The dilution index comes from published curves, and never from a model's attention.

docs/reference/methods.md gives the sources and the assumptions that join them.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from enum import StrEnum

Curve = Sequence[tuple[float, float]]

# Liu et al., "Lost in the Middle" (arXiv 2307.03172): mean accuracy of four models by the
# position of the answer among 20 documents, over its first value.
POSITION: Curve = ((0, 1.0), (4 / 19, 0.862), (9 / 19, 0.845), (14 / 19, 0.844), (1, 0.909))

# OpenAI's MRCR v2 with 8 needles, for GPT-5.4: running minimum over its first value, by log2 of
# the length in tokens.
LENGTH: Curve = (
    (13, 1.0), (14, 0.939), (15, 0.939), (16, 0.930),
    (17, 0.884), (18, 0.815), (19, 0.591), (20, 0.376),
)  # fmt: skip

HIGHEST = 0.683
"""No document has a higher index."""
SHORTEST = 3_000
"""No curve was measured on a shorter document."""
MIDDLE = (0.2, 0.8)
RAISED = 0.15
HIGH = 0.5
_LOWEST_DEPTH = 14 / 19


def index(depth: float, size: int, window: int) -> float | None:
    """The index runs from 0 to about 0.68. It ranks what to look at, and is no probability."""
    if size < SHORTEST:
        return None
    # Past half the window the start loses its advantage (Veseli et al., arXiv 2508.07479).
    fade = min(max(2 * size / window - 1, 0), 1)
    position = (1 - fade) * along(POSITION, depth) + fade * along(
        POSITION, max(depth, _LOWEST_DEPTH)
    )
    return 1 - position * along(LENGTH, math.log2(size))


class Band(StrEnum):
    LOW = "low"
    RAISED = "raised"
    HIGH = "high"


def band(value: float) -> Band:
    if value < RAISED:
        return Band.LOW
    return Band.RAISED if value < HIGH else Band.HIGH


def along(curve: Curve, x: float) -> float:
    """The curve is linear between its knots, and flat outside them."""
    after = bisect_right(curve, x, key=lambda knot: knot[0])
    if after in (0, len(curve)):
        return curve[min(after, len(curve) - 1)][1]
    x0, y0 = curve[after - 1]
    x1, y1 = curve[after]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
