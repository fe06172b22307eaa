"""This module defines what ctxscope needs from a tokenizer, and caches its counts."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Protocol

from ctxscope.cache import kv
from ctxscope.model.basis import Basis

Edges = tuple[str, str]
"""The provider puts these characters before and after a text, and they may merge with it."""
TAGS: Edges = (">", "</")

_LONGEST_KEY = 256
_counts_in_memory: ContextVar[dict[object, int] | None] = ContextVar("counts", default=None)


class Tokenizer(Protocol):
    """A tokenizer is cheap to make: its vocabulary loads with the first text to be counted."""

    @property
    def name(self) -> str:
        """`--tokenizer` takes this name, such as `claude-4.8` or `o200k_base`."""

    @property
    def basis(self) -> Basis: ...

    @property
    def caveats(self) -> Sequence[str]:
        """Each line gives a reason why all of the counts are less than exact."""

    def caveat(self, text: str) -> str | None:
        """Say why this one text's count is an estimate, if it is."""

    def count(self, text: str) -> int:
        """Count a text on its own, with no message framing."""

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int:
        """Count a text that sits between the provider's own tags, as in a request."""

    def split(self, text: str) -> list[str]:
        """Return one readable string for each token that `count` counts."""


class Memo(dict[str, int]):
    """A memo computes what it lacks. A hit is a plain look-up, which is faster than `lru_cache`."""

    def __init__(self, compute: Callable[[str], int], capacity: int = 200_000) -> None:
        self._compute = compute
        self._capacity = capacity

    def __missing__(self, text: str) -> int:
        value = self._compute(text)
        if len(text) <= _LONGEST_KEY:
            if len(self) >= self._capacity:
                self.clear()
            self[text] = value
        return value


class Encoder(Protocol):
    """An encoder is one family's way to count. Only counting and splitting may load much."""

    @property
    def identity(self) -> str:
        """The identity changes whenever a count could."""

    def caveat(self, text: str) -> str | None:
        """Say why this text's count is less than exact, if it is."""

    def count(self, text: str) -> int: ...

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int: ...

    def split(self, text: str) -> list[str]: ...


class CachedTokenizer:
    """This looks for a count in memory, then on disk, and only then counts."""

    basis = Basis.COUNTED
    caveats: Sequence[str] = ()

    def __init__(self, name: str, vocabulary: Encoder) -> None:
        self.name = name
        self._vocabulary = vocabulary
        self._alone = Memo(partial(self._look_up, "alone", vocabulary.count))
        self._embedded: dict[Edges, Memo] = {}

    def caveat(self, text: str) -> str | None:
        return self._vocabulary.caveat(text)

    def count(self, text: str) -> int:
        return self._alone[text] if text else 0

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int:
        if edges not in self._embedded:
            count = partial(self._vocabulary.count_embedded, edges=edges)
            self._embedded[edges] = Memo(partial(self._look_up, repr(edges), count))
        return self._embedded[edges][text] if text else 0

    def split(self, text: str) -> list[str]:
        return self._vocabulary.split(text) if text else []

    def _look_up(self, setting: str, count: Callable[[str], int], text: str) -> int:
        if (counts := _counts_in_memory.get()) is None:
            key = f"count {self._vocabulary.identity} {setting} {kv.digest(text).hex()}"
            return kv.cached_number(key, partial(count, text))
        mark = (self.name, setting, len(text), hash(text))
        return counts[mark] if mark in counts else counts.setdefault(mark, count(text))


@contextmanager
def counts_in_memory() -> Iterator[None]:
    """Leave the disk out, for a job that counts much and whose own result is stored."""
    token = _counts_in_memory.set({})
    try:
        yield
    finally:
        _counts_in_memory.reset(token)


def decode_pieces(pieces: Iterable[bytes]) -> list[str]:
    """A character that spans several tokens goes to the last of them; the others are empty."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    return [decoder.decode(piece) for piece in pieces]
