"""A text past the size limit is counted from a sample, which bounds time and memory."""

import re
from collections.abc import Callable

LONGEST_TEXT = 16_000_000
LONGEST_WORDLESS = 1_000_000
"""Tokenizers work a word at a time. Where they find none, each character costs many times more."""

_SLICES = 50
_SLICE = 1_000
_WORD_END = re.compile(r"[A-Za-z][ -@\[-`{-~\s]")
_FEWEST_WORDS = _SLICES * _SLICE // 100


def caveat(text: str) -> str | None:
    if len(text) > LONGEST_TEXT:
        which = f"{LONGEST_TEXT:,} characters"
    elif len(text) > LONGEST_WORDLESS and len(_WORD_END.findall(_sample(text))) < _FEWEST_WORDS:
        which = f"{LONGEST_WORDLESS:,} characters with few Latin words"
    else:
        return None
    return f"A text of over {which} was counted from a sample, so its count is an estimate."


def bounded(count: Callable[[str], int], text: str) -> int:
    """Return `count(text)`. Past the limit, count evenly spread slices and scale the result up."""
    if not caveat(text):
        return count(text)
    sample = _sample(text)
    return count(sample) * len(text) // len(sample)


def _sample(text: str) -> str:
    starts = (len(text) * number // _SLICES for number in range(_SLICES))
    return "".join(text[start : start + _SLICE] for start in starts)
