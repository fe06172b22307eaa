"""This module estimates an image's tokens, by each provider's published formula."""

import math
import re
from typing import NamedTuple

_CLAUDE_PATCH = 28
_CLAUDE_TAGS = 4
_OPENAI_PATCH = 32
_OPENAI_PATCHES = {"older": 1536, "low": 256, "high": 2500, "original": 10_000}
_ASTRA_FACTOR = 1.2
_GEMINI_TILE = 768
_GEMINI_TILE_TOKENS = 258
_GEMINI_3_TOKENS = 1120
_RELEASE = re.compile(r"(gpt|gemini)-(\d)(?:\.(\d))?")


class ClaudeImageLimit(NamedTuple):
    longest_edge: int
    patches: int


BEFORE_OPUS_4_7 = ClaudeImageLimit(1568, 1568)
FROM_OPUS_4_7 = ClaudeImageLimit(2576, 4784)


def claude_tokens(size: tuple[int, ...], limit: ClaudeImageLimit) -> int:
    """An image costs one token a patch after it is shrunk. One of unknown size costs the most."""
    size = size or (limit.longest_edge, limit.longest_edge)
    longest = max(size)
    for edge in range(min(longest, limit.longest_edge), 0, -1):
        shrunk = (max(round(side * edge / longest), 1) for side in size)
        patches = math.prod(math.ceil(side / _CLAUDE_PATCH) for side in shrunk)
        if patches <= limit.patches:
            return patches + _CLAUDE_TAGS
    return _CLAUDE_TAGS


def other_tokens(size: tuple[int, ...], detail: str, model: str) -> int:
    """OpenAI's older formula stands in for a provider whose own is not known."""
    found = _RELEASE.search(model.lower())
    release = (int(found[2]), int(found[3] or 0)) if found else (0, 0)
    if found and found[1] == "gemini":
        tiles = math.prod(math.ceil(side / _GEMINI_TILE) for side in size)
        return _GEMINI_3_TOKENS if release >= (3, 0) else tiles * _GEMINI_TILE_TOKENS
    if release < (5, 4):
        detail = "older"
    elif detail not in _OPENAI_PATCHES:
        detail = "original" if release >= (5, 5) else "high"
    patches = math.prod(math.ceil(side / _OPENAI_PATCH) for side in size)
    if not size:
        patches = min(_OPENAI_PATCHES[detail], _OPENAI_PATCHES["high"])
    elif detail != "original" or release < (5, 6):
        patches = min(patches, _OPENAI_PATCHES[detail])
    return math.ceil(patches * _ASTRA_FACTOR) if "astra" in model.lower() else patches
