"""A vocabulary behind the count cache."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from ctxscope.model.vocabulary import Basis
from ctxscope.storage import facts
from ctxscope.tokens.base import TAGS, Edges
from ctxscope.tokens.memo import Memo


class Vocabulary(Protocol):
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

    def __init__(self, name: str, vocabulary: Vocabulary) -> None:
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
        key = f"count {self._vocabulary.identity} {setting} {facts.digest(text).hex()}"
        return facts.number(key, partial(count, text))
