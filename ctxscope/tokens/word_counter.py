"""ctok's counts, many times faster, by remembering what each word and each gap costs.

ctok rewrites a text with word and case markers, then finds the fewest pieces that spell it. No
piece crosses the edge of a word, and a gap costs the same whichever words flank it, so a text
costs the sum of its words and gaps. That is a property of the pinned release's vocabularies;
a differential test holds it.
"""

import re

import ctok  # type: ignore[import-untyped]

from ctxscope.tokens.memo import Memo

# Latin, Greek, Cyrillic, Hebrew and Arabic letters.
_LETTER = (
    r"[A-Za-zÀ-ÖØ-öø-ɏ\u0391-\u03a1\u03a3-\u03ce\u0400-\u0481\u048a-\u052f"
    r"\u05d0-\u05ea\u0621-\u063a\u0641-\u064a\u1e00-\u1eff]"
)
# Tab, line feed and printable ASCII but letters. Anything else may fuse with the word beside it.
_BORDERS = r"\t\n -@\[-`{-~"
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
# The end of a contraction shares a piece with its apostrophe, so it stays in the gap.
_CONTRACTION = rf"(?<=')(?:[stdm]|ll|re|ve)(?!{_LETTER})"

_WORD = re.compile(rf"(?<![^{_BORDERS}])(?!{_CONTRACTION})({_LETTER}++)(?=[{_BORDERS}]|\r\n|\Z)")
_PLAIN_GAP = re.compile(rf"[{_BORDERS}\r]+")
_PUNCTUATION_START = re.compile(rf"(?<= )(?={_PUNCTUATION})(?!'\Z)")
_PUNCTUATION_END = re.compile(rf"(?<={_PUNCTUATION})(?= (?! ))")
# All digits cost alike, so one memo entry serves every number of a length.
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")

# One character for each of ctok's markers.
_BEGIN, _END, _SHIFT, _CAPS = "\ufdd0", "\ufdd1", "\ufdd3", "\ufdd4"
_MARKERS = {"⟨bow⟩": _BEGIN, "⟨eow⟩": _END, "⟨shift⟩": _SHIFT, "⟨caps⟩": _CAPS}
_SHORTEST_CAPS_WORD = 4


class WordCounter:
    """`count(text)` equals `ctok.token_count(text, version)`.

    Words and gaps are priced against the one-token word "a": a word costs what it adds in that
    word's place, and a gap what it adds, with one more "a", after it.
    """

    def __init__(self, version: str) -> None:
        self._version = version
        self._marks_caps = version == "3.0"
        self.frame = self._ask_ctok("a") - 1
        """What ctok adds to every text for the message around it."""
        self._pieces = _marked_pieces(version)
        self._prefixes = _prefixes(self._pieces)
        self._words = Memo(self._word_cost)
        self._gaps = Memo(self._gap_cost)
        self._heads = Memo(lambda head: self._beyond_one_word(f"{head}a"))
        self._tails = Memo(lambda tail: self._ask_ctok(f"a{tail}"))

    def count(self, text: str) -> int:
        zeroed = text.encode("utf-8", "surrogatepass").translate(_DIGITS_TO_ZERO)
        runs = _WORD.split(zeroed.decode("utf-8", "surrogatepass"))
        if len(runs) == 1:
            return self._ask_ctok(runs[0])
        return (
            self._heads[runs[0]]
            + sum(map(self._words.__getitem__, runs[1::2]))
            + sum(map(self._gaps.__getitem__, runs[2:-1:2]))
            + self._tails[runs[-1]]
        )

    def _word_cost(self, word: str) -> int:
        case = ""
        if not word.isascii():
            if word != word.lower() or not self._pieces.issuperset(word):
                return self._beyond_one_word(word)
        elif self._marks_caps and len(word) >= _SHORTEST_CAPS_WORD and word.isupper():
            case = _CAPS
        elif word.istitle():
            case = _SHIFT
        return self._fewest_pieces(f"{case}{_BEGIN}{word.lower() if case else word}{_END}") - 1

    def _gap_cost(self, gap: str) -> int:
        if not _PLAIN_GAP.fullmatch(gap):
            return self._beyond_one_word(f"a{gap}a")
        marked = _PUNCTUATION_END.sub(_END, _PUNCTUATION_START.sub(_BEGIN, gap.replace("\r", "")))
        # One space between two markers is implied by them.
        stream = f"{_END}{marked}{_BEGIN}".replace(f"{_END} {_BEGIN}", _END + _BEGIN)
        return self._fewest_pieces(stream) - 1

    def _fewest_pieces(self, stream: str) -> int:
        """Each character of the stream must be a piece by itself."""
        pieces, prefixes, length = self._pieces, self._prefixes, len(stream)
        if stream in pieces:
            return 1
        fewest = list(range(length + 1))
        for start in range(length):
            cost, end = fewest[start] + 1, start + 2
            if cost < fewest[start + 1]:
                fewest[start + 1] = cost
            while end <= length and (span := stream[start:end]) in prefixes:
                if cost < fewest[end] and span in pieces:
                    fewest[end] = cost
                end += 1
        return fewest[length]

    def _beyond_one_word(self, text: str) -> int:
        return self._ask_ctok(text) - self.frame - 1

    def _ask_ctok(self, text: str) -> int:
        return int(ctok.token_count(text, self._version))


def _marked_pieces(version: str) -> set[str]:
    """The pieces made of whole characters."""
    listing = "\0".join(
        piece
        for piece, evidence in ctok.pieces(version).items()
        if evidence["kind"] != "prefix" and "⟨0x" not in piece
    )
    for name, marker in _MARKERS.items():
        listing = listing.replace(name, marker)
    return set(listing.split("\0"))


def _prefixes(pieces: set[str]) -> set[str]:
    """Every start of a piece, the whole piece included."""
    found: set[str] = set()
    while pieces:
        found |= pieces
        pieces = {piece[:-1] for piece in pieces} - found
    return found
