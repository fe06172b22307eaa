"""This module finds a sentence in a text, whatever its case, spacing, quotes and emphasis."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

from ctxscope.analysis.directives import key_words
from ctxscope.model.document import Part

CountTokens = Callable[[str], int]

_QUOTE = re.compile("[‘’‚‛“”„‟ʼ´]|«\\s*|\\s*»")
_WORD = re.compile(r"«\s*\S+(?:\s+»\S*)?|\S+(?:\s+»\S*)?")
_EDGE_PUNCTUATION = " .,;:!?'…"
_CHUNK = 2000
_CLOSE_ENOUGH = 0.3
_SHORTLIST = 30


def normalise(text: str) -> str:
    """Return the form in which texts are compared."""
    if not text.isascii():
        text = _QUOTE.sub("'", unicodedata.normalize("NFC", text))
    return " ".join(text.casefold().replace('"', "'").replace("*", "").replace("`", "").split())


def key_of(sentence: str) -> str:
    """Return what to look for. A sentence that is quoted keeps its words, but not its full stop."""
    return normalise(sentence).strip(_EDGE_PUNCTUATION) or normalise(sentence)


class TokenRange(NamedTuple):
    """A range says where some words lie in a part's text, in tokens."""

    offset: int
    tokens: int


class Occurrence(NamedTuple):
    """An occurrence is one copy of a sentence in a document."""

    part: Part
    before: int
    tokens: int
    since: int

    @property
    def depth(self) -> float:
        return self.before / (self.before + self.since) if self.before + self.since else 0.0


def locate(part: Part, span: TokenRange, size: int) -> Occurrence:
    tokens = min(span.tokens, part.tokens)
    before = part.start + min(span.offset, part.tokens - tokens)
    return Occurrence(part, before, tokens, size - before - tokens)


class SearchableText:
    """This prepares a text that is searched for many sentences."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.plain = normalise(raw)
        self._tokens_before_chunk = [0]

    def span(self, at: int, key: str, count: CountTokens) -> TokenRange:
        """Return the tokens before and in the words that match `key` at a position of `plain`."""
        words = self._words
        if not words:
            return TokenRange(0, 0)
        first = min(bisect_right(self._plain_starts, at) - 1, len(words) - 1)
        last = min(bisect_right(self._plain_starts, at + len(key) - 1) - 1, len(words) - 1)
        start = words[first][0]
        end = words[last][1]
        return TokenRange(self._tokens_before(start, count), count(self.raw[start:end]))

    def _tokens_before(self, position: int, count: CountTokens) -> int:
        """Count a chunk at a time, so that many sentences of one file cost one count of it."""
        chunk = bisect_right(self._chunk_starts, position) - 1
        known = self._tokens_before_chunk
        while len(known) <= chunk:
            start, end = self._chunk_starts[len(known) - 1 : len(known) + 1]
            known.append(known[-1] + count(self.raw[start:end]))
        return known[chunk] + count(self.raw[self._chunk_starts[chunk] : position].rstrip(" "))

    @cached_property
    def _words(self) -> list[tuple[int, int]]:
        return [word.span() for word in _WORD.finditer(self.raw) if word[0].strip("*`")]

    @cached_property
    def _plain_starts(self) -> list[int]:
        return [0, *accumulate(len(word) + 1 for word in self.plain.split(" "))]

    @cached_property
    def _chunk_starts(self) -> list[int]:
        starts = [0]
        for start, _ in self._words:
            if start - starts[-1] >= _CHUNK:
                starts.append(start - (self.raw[start - 1] == " "))
        return starts


class PartSearch:
    """This searches the parts of a document as one text."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._texts = [SearchableText(part.text) for part in parts]
        self._joined = "\n".join(text.plain for text in self._texts)
        self._starts = [0, *accumulate(len(text.plain) + 1 for text in self._texts)]

    def holds(self, key: str) -> bool:
        return key in self._joined

    def copies(self, key: str, count: CountTokens, size: int) -> list[Occurrence]:
        found = []
        for at in occurrences(self._joined, key):
            index = bisect_right(self._starts, at) - 1
            span = self._texts[index].span(at - self._starts[index], key, count)
            found.append(locate(self._parts[index], span, size))
        return found


def occurrences(text: str, key: str) -> Iterator[int]:
    at = text.find(key) if key else -1
    while at >= 0:
        yield at
        at = text.find(key, at + len(key))


class NearestSentences:
    """This keeps the sentences that are most like a wanted one."""

    def __init__(self, wanted: str) -> None:
        self._key = key_of(wanted)
        self._trigrams, self._words = _features(wanted)
        self._scores: dict[str, float] = {}

    def offer(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            if (
                sentence not in self._scores
                and (score := self._likeness(sentence)) >= _CLOSE_ENOUGH
            ):
                self._scores[sentence] = score
        if len(self._scores) > 10 * _SHORTLIST:
            self._scores = {sentence: self._scores[sentence] for sentence in self._shortlist()}

    def best(self, how_many: int) -> list[str]:
        def closeness(sentence: str) -> float:
            ratio = SequenceMatcher(None, self._key[:500], key_of(sentence)[:500]).ratio()
            return self._scores[sentence] + ratio / 2

        return nlargest(how_many, self._shortlist(), key=closeness)

    def _shortlist(self) -> list[str]:
        return nlargest(_SHORTLIST, self._scores, key=self._scores.__getitem__)

    def _likeness(self, sentence: str) -> float:
        """Shared key words catch a paraphrase; shared letters catch a misspelling."""
        theirs, their_words = _features(sentence)
        letters = 2 * len(self._trigrams & theirs) / (len(self._trigrams) + len(theirs) or 1)
        words = len(self._words & their_words) / len(self._words) if self._words else 0
        return max(words, letters if letters >= 0.45 else 0)


@lru_cache(maxsize=1 << 10)
def _features(sentence: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return a sentence's trigrams and key words. Many sentences are held against one summary."""
    key = key_of(sentence)
    return frozenset(key[at : at + 3] for at in range(len(key) - 2)), key_words(sentence)
