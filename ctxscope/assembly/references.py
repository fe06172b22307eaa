"""This module parses a reference, which is `SOURCE`, `SOURCE@TURN` or `TURN`."""

import os
import re
from typing import NamedTuple

DEMO = "demo"

_TURN = r"-?[0-9]{1,18}"
_WITH_TURN = re.compile(rf"(.*)@({_TURN})", re.DOTALL)


class Reference(NamedTuple):
    source: str | None
    turn: int | None


def parse(ref: str | None) -> Reference:
    if not ref:
        return Reference(None, None)
    if re.fullmatch(_TURN, ref):
        return Reference(None, int(ref))
    if (both := _WITH_TURN.fullmatch(ref)) and not os.path.exists(ref):
        return Reference(both[1] or None, int(both[2]))
    return Reference(ref, None)
