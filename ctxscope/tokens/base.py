"""What the rest of ctxscope needs from a tokenizer."""

from collections.abc import Sequence
from typing import Protocol

from ctxscope.model.vocabulary import Basis

Edges = tuple[str, str]
"""The provider's own characters just before and just after a text, which may merge with it."""
TAGS: Edges = (">", "</")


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
