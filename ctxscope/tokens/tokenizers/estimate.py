"""This module estimates counts for a vocabulary that is not at hand."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxscope.model.basis import Basis
from ctxscope.tokens.tokenizers.base import TAGS, Edges, Tokenizer


@dataclass(frozen=True, slots=True, kw_only=True)
class ScaledTokenizer:
    """This multiplies another tokenizer's counts by a factor. Only those counts are cached."""

    name: str
    stand_in: Tokenizer
    factor: float
    reason: str
    remedy: str

    @property
    def basis(self) -> Basis:
        return Basis.ESTIMATED

    @property
    def caveats(self) -> Sequence[str]:
        method = f"{self.stand_in.name} x {self.factor}"
        own = f"{self.reason}, so counts are estimates ({method}). For exact counts, {self.remedy}."
        return (own,)

    def caveat(self, text: str) -> str | None:
        return self.stand_in.caveat(text)

    def count(self, text: str) -> int:
        return round(self.stand_in.count(text) * self.factor)

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int:
        return round(self.stand_in.count_embedded(text, edges) * self.factor)

    def split(self, text: str) -> list[str]:
        """Return the pieces that were counted before scaling. An estimate has none of its own."""
        return self.stand_in.split(text)
