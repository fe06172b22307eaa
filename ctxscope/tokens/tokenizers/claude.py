"""This module counts with Claude's vocabularies, as ctok reconstructs them."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from ctxscope.cache.stamps import ctok_stamp
from ctxscope.tokens.tokenizers import oversize
from ctxscope.tokens.tokenizers.base import TAGS, Edges, decode_pieces

if TYPE_CHECKING:
    from ctxscope.tokens.tokenizers.claude_fast import WordCounter


_MARKER = re.compile("⟨(?:bow|eow|shift|caps)⟩")
_BYTE = re.compile("⟨0x([0-9A-F]{2})⟩".encode())


class ClaudeEncoder:
    def __init__(self, version: str) -> None:
        self._version = version

    @property
    def identity(self) -> str:
        return ctok_stamp(self._version)

    def caveat(self, text: str) -> str | None:
        return oversize.caveat(text)

    def count(self, text: str) -> int:
        """Line breaks at the very end merge with the message frame, and mostly cost nothing."""
        return oversize.bounded(
            lambda sample: self._counter.count(sample) - self._counter.frame, text
        )

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int:
        count = self._counter.count
        around = count("a".join(edges)) - 1
        return oversize.bounded(lambda sample: count(sample.join(edges)) - around, text)

    def split(self, text: str) -> list[str]:
        """Return one cheapest way to spell the text. Claude's real boundaries are not published."""
        import ctok  # type: ignore[import-untyped]

        marked = ctok.tokenize(text, self._version)[self._counter.frame :]
        normalized = ctok.normalize(text, self._version)
        return _slice_like(decode_pieces(map(_spelling, marked)), normalized)

    @cached_property
    def _counter(self) -> "WordCounter":
        from ctxscope.tokens.tokenizers.claude_fast import WordCounter

        return WordCounter(self._version)


def _spelling(piece: str) -> bytes:
    return _BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), _MARKER.sub("", piece).encode())


def _slice_like(pieces: list[str], text: str) -> list[str]:
    """Cut a text where the pieces end, to get back the case and spaces that markers stood for."""
    slices = []
    end = 0
    for piece in pieces:
        start = end
        for character in piece:
            end += 2 if character != " " and text.startswith(" ", end) else 1
        slices.append(text[start:end])
    if slices:
        slices[-1] += text[end:]
    return slices
