"""This module finds the words that say what a sentence is about."""

import re
from functools import cache, lru_cache

from ctxscope.analysis.directives.language import fold, languages

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_SHORTEST_STEM = 3


def key_words(text: str) -> frozenset[str]:
    """Return content words, folded and lightly stemmed, without stop words and cue words."""
    return frozenset(stem for word in _WORD.findall(fold(text)) for stem in _stems(word))


@lru_cache(maxsize=1 << 14)
def _stems(word: str) -> tuple[str, ...]:
    parts = [word.replace("’", "'")]
    spellings = [language.respell(parts[0]) for language in languages()]
    if any(_ignored().issuperset(spelling) for spelling in spellings):
        return ()
    parts = parts[0].split("'")
    return tuple(_stem(part) for part in parts if len(part) > 1 and part not in _ignored())


def _stem(word: str) -> str:
    """Strip endings until none is left, so that "classes" and "class" meet."""
    for _ in range(3):
        room = len(word) - _SHORTEST_STEM
        word = word.removesuffix(
            next((end for end in _suffixes() if len(end) <= room and word.endswith(end)), "")
        )
    doubled = len(word) > _SHORTEST_STEM and word[-1] == word[-2] and word[-1].isalpha()
    return word[:-1] if doubled else word


@cache
def _ignored() -> frozenset[str]:
    return frozenset().union(
        *(language.stop_words | language.cue_words for language in languages())
    )


@cache
def _suffixes() -> list[str]:
    return sorted(
        {end for language in languages() for end in language.suffixes}, key=len, reverse=True
    )
