"""How far above today's size a limit is set."""

import math

_ROOM, _LEAST_ROOM = 0.1, 50
_FOR_NOTHING_YET = 1000


def limit_for(size: int) -> int:
    """About a tenth more, in round figures."""
    if not size:
        return _FOR_NOTHING_YET
    roomy = size + max(size * _ROOM, _LEAST_ROOM)
    step = 10 if roomy < 1000 else 100
    return math.ceil(roomy / step) * step
