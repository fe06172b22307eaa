"""This module finds the sentences that resemble a traced one, or that may override it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest

from ctxscope.analysis import directives
from ctxscope.analysis.matching import NearestSentences, key_of
from ctxscope.model.enums import Origin
from ctxscope.model.segment import BlockType, Segment, layout_of
from ctxscope.model.text import one_line

_NEAREST = 3
_LATER = 8
_MOST_WORDS_NEEDED = 3
_STEM = 5
_LINES_OF_A_RESULT = 20
_LONGEST = 300
_LINE_MARKS = re.compile(r"^\s*(?:#+|//+|--|\*)?\s*")
_WEIGHT = {Origin.USER: 3, Origin.REPO: 2}


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    text: str
    turn: int
    origin: Origin
    label: str
    """This names the part that holds it."""
    typed: bool


class SimilarSentences:
    def __init__(self, text: str) -> None:
        self._key = key_of(text)
        self._nearest = NearestSentences(text)
        self._words = directives.key_words(text)
        self._needed = min(math.ceil(len(self._words) / 2), _MOST_WORDS_NEEDED) or 1
        self._stems = [word[:_STEM] for word in self._words]
        self._later: dict[str, tuple[int, Mention]] = {}

    def before(self, segment: Segment) -> None:
        """Take a segment that was met before the text was found."""
        self._nearest.offer(self._sentences(segment))

    def after(self, segment: Segment, turn: int) -> None:
        for sentence in self._sentences(segment):
            shared = len(self._words & directives.key_words(sentence))
            if shared >= self._needed and self._key not in (key := key_of(sentence)):
                mention = Mention(
                    text=sentence,
                    turn=turn,
                    origin=segment.origin,
                    label=segment.label,
                    typed=segment.typed,
                )
                self._later.setdefault(key, (shared + _WEIGHT.get(segment.origin, 0), mention))
        if len(self._later) > 20 * _LATER:
            self._later = self._best()

    def nearest(self) -> tuple[str, ...]:
        return tuple(self._nearest.best(_NEAREST))

    def later(self) -> tuple[Mention, ...]:
        return tuple(mention for _, mention in self._best().values())

    def _best(self) -> dict[str, tuple[int, Mention]]:
        """Return the closest and latest mentions, in the order met."""
        found = self._later
        best = nlargest(_LATER, found, key=lambda key: (found[key][0], found[key][1].turn))
        return {key: scored for key, scored in found.items() if key in best}

    def _sentences(self, segment: Segment) -> Iterator[str]:
        """Of a tool's output, only lines that hold enough key words are worth a look."""
        if segment.origin is not Origin.TOOL and segment.block_type in (
            BlockType.TEXT,
            BlockType.THINKING,
        ):
            found = (sentence.text for sentence in directives.sentences(segment.text))
        elif segment.block_type is not BlockType.SCHEMA and self._has_enough(segment.text):
            lines = list(filter(self._has_enough, segment.text.split("\n")))
            strip = layout_of(segment.call).strip_line_numbers
            found = (_LINE_MARKS.sub("", strip(line[:1000])) for line in lines[:_LINES_OF_A_RESULT])
        else:
            return
        yield from (one_line(sentence, _LONGEST) for sentence in found)

    def _has_enough(self, text: str) -> bool:
        text = text.lower()
        return sum(stem in text for stem in self._stems) >= self._needed
