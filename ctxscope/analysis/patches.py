"""The lines that differ between two texts of one part."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile

from ctxscope.model.document import Part
from ctxscope.model.vocabulary import Kind

_LINE_NUMBER = re.compile(r"^ *\d+(?:[\t→]|$)")
_LONGEST_COMPARED = 20_000
"""Between longer stretches that differ, no common lines are sought: that can take minutes."""


def patch(before: Part, after: Part) -> str | None:
    """Unified hunks with no context. A read's own line numbers are not compared."""
    old, new = _lines(before), _lines(after)
    if old == new:
        old, new = before.text.split("\n"), after.text.split("\n")
    hunks = []
    for i1, i2, j1, j2 in _differences(old, new):
        hunks.append(f"@@ -{_range(i1, i2, before)} +{_range(j1, j2, after)} @@")
        hunks += [f"-{line}" for line in old[i1:i2]] + [f"+{line}" for line in new[j1:j2]]
    return "\n".join(hunks) or None


def _lines(part: Part) -> list[str]:
    if part.kind is Kind.FILES:
        return [_LINE_NUMBER.sub("", line) for line in part.text.split("\n")]
    if part.text.startswith('{"'):
        try:
            spread = json.dumps(json.loads(part.text), indent=1, ensure_ascii=False)
        except (ValueError, RecursionError):
            return part.text.split("\n")
        return spread.replace("\\n", "\\n\n").split("\n")
    return part.text.split("\n")


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) + len(new) > _LONGEST_COMPARED:
        yield start, start + len(old), start, start + len(new)
        return
    for operation, i1, i2, j1, j2 in SequenceMatcher(None, old, new).get_opcodes():
        if operation != "equal":
            yield start + i1, start + i2, start + j1, start + j2


def _shared(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))


def _range(start: int, end: int, part: Part) -> str:
    first = part.call.lines[0] if part.call and part.call.lines else 1
    return (
        f"{start + first}"
        if end - start == 1
        else f"{start + first - (start == end)},{end - start}"
    )
