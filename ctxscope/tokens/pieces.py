"""Tokens as readable strings."""

import codecs
from collections.abc import Iterable


def decode_pieces(pieces: Iterable[bytes]) -> list[str]:
    """A character that spans several tokens goes to the last of them; the others are empty."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    return [decoder.decode(piece) for piece in pieces]
