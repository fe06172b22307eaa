"""What the rest of ctxscope needs from a tokenizer."""

import codecs
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Protocol

from ctxscope.cache import kv
from ctxscope.model.basis import Basis

Edges = tuple[str, str]
"""The provider's own characters just before and just after a text, which may merge with it."""
TAGS: Edges = (">", "</")

_LONGEST_KEY = 256


class Tokenizer(Protocol):
    """Cheap to make: the vocabulary loads with the first text that has to be counted."""

    @property
    def name(self) -> str:
        """What `--tokenizer` takes to choose it, such as `claude-4.8` or `o200k_base`."""

    @property
    def basis(self) -> Basis: ...

    @property
    def caveats(self) -> Sequence[str]:
        """One line for each reason that all its counts are less than exact."""

    def caveat(self, text: str) -> str | None:
        """Why this one text's count is an estimate, if it is."""

    def count(self, text: str) -> int:
        """Tokens of a text on its own, with no message framing."""

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int:
        """Tokens of a text that sits between the provider's own tags, as in a request."""

    def split(self, text: str) -> list[str]:
        """One readable string for each token that `count` counts."""


class Memo(dict[str, int]):
    """Computes what it lacks. A hit is a plain dictionary look-up, which `lru_cache` is not."""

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
    """One family's way to count. Only counting and splitting may load anything large."""

    @property
    def identity(self) -> str:
        """Changes whenever a count could."""

    def caveat(self, text: str) -> str | None:
        """Why this text's count is less than exact, if it is."""

    def count(self, text: str) -> int: ...

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int: ...

    def split(self, text: str) -> list[str]: ...


class CachedTokenizer:
    """Looks in memory, then on disk, and only then counts."""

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
        key = f"count {self._vocabulary.identity} {setting} {kv.digest(text).hex()}"
        return kv.cached_number(key, partial(count, text))


def decode_pieces(pieces: Iterable[bytes]) -> list[str]:
    """A character that spans several tokens goes to the last of them; the others are empty."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    return [decoder.decode(piece) for piece in pieces]
