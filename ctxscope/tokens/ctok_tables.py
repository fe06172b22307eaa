"""What a count needs of ctok, kept between runs: loading ctok takes longer than most counts."""

import marshal
import sys
import unicodedata
from functools import cache

from ctxscope.storage import facts, installed

# One character for each of ctok's markers.
BEGIN, END, SHIFT, CAPS = "\ufdd0", "\ufdd1", "\ufdd3", "\ufdd4"
_MARKERS = {"⟨bow⟩": BEGIN, "⟨eow⟩": END, "⟨shift⟩": SHIFT, "⟨caps⟩": CAPS}
_LONGEST_KEPT = 40
_FORMAT = 1


@cache
def identity(version: str) -> str:
    # ctok sorts characters by Python's Unicode tables.
    return f"{installed.stamp('ctok')} {version} unicode {unicodedata.unidata_version}"


class Tables:
    pieces: set[str]
    """The pieces made of whole characters."""
    prefixes: set[str]
    """Every start of a piece, the whole piece included."""

    def __init__(self, version: str) -> None:
        self._version = version
        key = f"pieces {_FORMAT} {identity(version)} {sys.version_info[:2]}"
        if stored := facts.get(key):
            self.pieces, self.prefixes = marshal.loads(stored)
        else:
            self.pieces = _marked_pieces(version)
            self.prefixes = _prefixes(self.pieces)
            facts.put(key, marshal.dumps((self.pieces, self.prefixes)))

    def ask(self, text: str) -> int:
        """ctok's own count. Short texts, such as an arrow between words, come up again."""
        if len(text) > _LONGEST_KEPT:
            return self._count(text)
        return facts.number(f"ctok {identity(self._version)} {text}", lambda: self._count(text))

    def _count(self, text: str) -> int:
        import ctok  # type: ignore[import-untyped]

        return int(ctok.token_count(text, self._version))


def _marked_pieces(version: str) -> set[str]:
    import ctok

    listing = "\0".join(
        piece + END * (evidence["kind"] == "contraction")
        for piece, evidence in ctok.pieces(version).items()
        if evidence["kind"] != "prefix" and "⟨0x" not in piece
    )
    for name, marker in _MARKERS.items():
        listing = listing.replace(name, marker)
    return set(listing.split("\0"))


def _prefixes(pieces: set[str]) -> set[str]:
    found: set[str] = set()
    while pieces:
        found |= pieces
        pieces = {piece[:-1] for piece in pieces} - found
    return found
