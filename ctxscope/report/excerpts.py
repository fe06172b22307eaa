"""These functions choose the lines of a long text that a short note should quote."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

from ctxscope.model.text import one_line

Ranker = Callable[[Sequence[str]], Sequence[int]]
"""A ranker returns the positions of some lines, with the most needed first."""

_FENCED = re.compile(r"^[ \t]*```.*?(?:```|\Z)", re.MULTILINE | re.DOTALL)
_SENTENCE_BREAK = re.compile(r"(?<=[^\d\s][.!?]) +(?=[^a-z])")
_HEADING = re.compile(r"#+ |\d+\. [^.]{3,40}$")
_WHERE_WORK_STANDS = re.compile(
    r"(?i)\W*\d*\W*(?:current|in progress|pending|remaining|(?:optional )?next)\b"
)
_MOST_LINES = 400


def lines_of(text: str, longest: int) -> list[str]:
    """Split a text into short lines, without its emphasis, or its code if it has any prose."""
    prose = _FENCED.sub("", text)
    lines = (prose if prose.strip() else text.replace("```", "")).replace("**", "").split("\n")
    pieces = (
        piece
        for line in lines
        for piece in (_SENTENCE_BREAK.split(line) if len(line) > longest else [line])
        if any(map(str.isalnum, piece)) and "───" not in piece
    )
    kept = [one_line(piece, longest) for piece in pieces]
    half = _MOST_LINES // 2
    return kept if len(kept) <= _MOST_LINES else kept[:half] + kept[-half:]


def from_both_ends(lines: Sequence[str]) -> list[int]:
    """A reply gives its result first, and what it proposes last."""
    forward = range(len(lines))
    return list(
        dict.fromkeys(at for pair in zip(forward, forward[::-1], strict=True) for at in pair)
    )


def of_a_plan(lines: Sequence[str]) -> list[int]:
    """The title and the opening say what a plan is for, and the headings list its steps."""
    headings = [at for at, line in enumerate(lines) if _HEADING.match(line)]
    opening = [at for at in range(len(lines)) if at not in headings][:1]
    steps = [at for at in headings if len(lines[at].split()) > 2]
    return list(dict.fromkeys([*headings[:1], *opening, *steps, *range(len(lines))]))


def of_a_summary(lines: Sequence[str]) -> list[int]:
    """A summary says near its end where the work stands. Each such section gets a line in turn."""
    headings = [at for at, line in enumerate(lines) if _HEADING.match(line)]
    sections = [
        range(start, end)
        for start, end in zip(headings, [*headings[1:], len(lines)], strict=False)
        if _WHERE_WORK_STANDS.match(lines[start])
    ]
    if not sections:
        return from_both_ends(lines)
    openings = [at for section in sections for at in section[:2]]
    rest = (at for row in zip_longest(*sections) for at in row if at is not None)
    return list(dict.fromkeys([*openings, *rest]))
