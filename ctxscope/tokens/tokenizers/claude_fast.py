"""This gives ctok's counts many times faster, by remembering what each word and gap costs.

ctok rewrites a text with word and case markers, then finds the fewest pieces that spell it. No
piece crosses the edge of a word, and a gap costs the same whichever words flank it, so a text
costs the sum of its words and gaps. That is a property of the pinned release's vocabularies;
a differential test holds it.
"""

import marshal
import re
import sys
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from ctxscope.cache import kv
from ctxscope.cache.stamps import ctok_stamp
from ctxscope.tokens.tokenizers.base import Memo

# Latin, Greek, Cyrillic, Hebrew and Arabic letters.
_LETTER = (
    r"[A-Za-zÀ-ÖØ-öø-ɏ\u0391-\u03a1\u03a3-\u03ce\u0400-\u0481\u048a-\u052f"
    r"\u05d0-\u05ea\u0621-\u063a\u0641-\u064a\u1e00-\u1eff]"
)
# Dashes, bullets, arrows, box drawing, shapes and dingbats, which all behave as punctuation does.
_SYMBOLS = r"\u00b7\u00d7\u2013\u2014\u2022\u2026\u2190-\u21ff\u2500-\u2767"
# Tab, line feed, printable ASCII but letters, and those. Anything else may fuse with a word.
_BORDERS = rf"\t\n -@\[-`{{-~{_SYMBOLS}"
_PUNCTUATION = rf"[!-/:-@\[-`{{-~{_SYMBOLS}]"
# The end of a contraction shares a piece with its apostrophe, so it stays in the gap.
_CONTRACTION = rf"(?<='.)(?:(?<=[stdm])|(?<=l)l|(?<=[rv])e)(?!{_LETTER})"

# It opens with the letter and then looks back, which lets `re` skip quickly over gaps.
_WORD = re.compile(
    rf"({_LETTER}(?<![^{_BORDERS}].)(?!{_CONTRACTION}){_LETTER}*+)(?=[{_BORDERS}]|\r\n|\Z)"
)
# An apostrophe, a space or a line break at either end of a text has rules of its own.
_PLAIN_EDGE = re.compile(rf"(?!'){_PUNCTUATION}")
_PLAIN_GAP = re.compile(rf"[{_BORDERS}\r]+")
_PUNCTUATION_START = re.compile(rf"(?<= )(?={_PUNCTUATION})(?!'\Z)")
_PUNCTUATION_END = re.compile(rf"(?<={_PUNCTUATION})(?= (?! ))")
_SYMBOL = re.compile(f"[{_SYMBOLS}]")
_SYMBOL_BY_APOSTROPHE = re.compile(f"[{_SYMBOLS}]\r*'|'\r*[{_SYMBOLS}]")
_SUFFIX = re.compile(r"(?<=')([stdm]|ll|re|ve)")
_AFTER_PUNCTUATION = re.compile(rf"{_PUNCTUATION}\r*'\Z")
# No piece mixes white space, digits and punctuation.
_RUN = re.compile(r"[ \t\n]+|0+|[^ \t\n0]+")
# All digits cost alike, so one memo entry serves every number of a length.
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_SHORTEST_CAPS_WORD = 4

# One character for each of ctok's markers.
BEGIN = "\ufdd0"
END = "\ufdd1"
SHIFT = "\ufdd3"
CAPS = "\ufdd4"
_MARKERS = {"⟨bow⟩": BEGIN, "⟨eow⟩": END, "⟨shift⟩": SHIFT, "⟨caps⟩": CAPS}
_LONGEST_KEPT = 40
_FORMAT = 2


class WordCounter:
    """`count(text)` equals `ctok.token_count(text, version)`.

    Words and gaps are priced against the one-token word "a": a word costs what it adds in that
    word's place, and a gap what it adds, with one more "a", after it.
    """

    def __init__(self, version: str) -> None:
        tables = Tables(version)
        self._ask_ctok = tables.ask
        self._pieces = tables.pieces
        self._prefixes = tables.prefixes
        self._marks_caps = version == "3.0"
        self.frame = self._ask_ctok("a") - 1
        """ctok adds this many tokens to every text, for the message around it."""
        self._frame_end = "" if self._beyond_one_word(" a") else " "
        self._words = Memo(self._word_cost)
        self._runs = Memo(self._run_cost)
        self._symbols = Memo(self._symbol_cost)
        self._gaps = Memo(self._gap_cost)
        self._heads = Memo(self._head_cost)
        self._tails = Memo(self._tail_cost)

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
            case = CAPS
        elif word.istitle():
            case = SHIFT
        return self._fewest_pieces(f"{case}{BEGIN}{word.lower() if case else word}{END}") - 1

    def _gap_cost(self, gap: str) -> int:
        stretches = _SUFFIX.split(gap)
        is_plain = all(map(_PLAIN_GAP.fullmatch, stretches[::2]))
        if not is_plain or (not gap.isascii() and _SYMBOL_BY_APOSTROPHE.search(gap)):
            return self._beyond_one_word(f"a{gap}a")
        contractions = map(self._contraction_cost, stretches[:-1:2], stretches[1::2])
        return sum(contractions) + self._plain_gap_cost(stretches[-1])

    def _contraction_cost(self, gap: str, suffix: str) -> int:
        """An apostrophe that stands alone begins the word, in the place of the marker."""
        if _AFTER_PUNCTUATION.search(gap):
            return self._gaps[gap] + self._words[suffix]
        return self._gaps[gap] - 2 + self._runs[f"'{suffix}{END}"]

    def _plain_gap_cost(self, gap: str) -> int:
        marked = _PUNCTUATION_END.sub(END, _PUNCTUATION_START.sub(BEGIN, gap.replace("\r", "")))
        # One space between two markers is implied by them.
        stream = f"{END}{marked}{BEGIN}".replace(f"{END} {BEGIN}", END + BEGIN)
        return sum(map(self._runs.__getitem__, _RUN.findall(stream))) - 1

    def _run_cost(self, run: str) -> int:
        symbols = set(_SYMBOL.findall(run))
        # A symbol that is no piece is spelt in bytes.
        return self._fewest_pieces(run, [self._symbols[s] if s in symbols else 1 for s in run])

    def _symbol_cost(self, symbol: str) -> int:
        return self._ask_ctok(f"0{symbol}0") - self._ask_ctok("0!0") + 1

    def _head_cost(self, head: str) -> int:
        if _PLAIN_EDGE.match(head):
            return self._gaps[self._frame_end + head] - 1
        return self._beyond_one_word(f"{head}a")

    def _tail_cost(self, tail: str) -> int:
        if _PLAIN_EDGE.match(tail[-1:]):
            return self.frame + self._gaps[tail]
        return self._ask_ctok(f"a{tail}")

    def _fewest_pieces(self, stream: str, alone: Sequence[int] = ()) -> int:
        """`alone` gives what each character costs by itself. By default that is one token."""
        pieces = self._pieces
        prefixes = self._prefixes
        length = len(stream)
        if stream in pieces:
            return 1
        fewest = [0, *accumulate(alone)] if alone else list(range(length + 1))
        for start in range(length):
            cost = fewest[start] + 1
            end = start + 2
            single = fewest[start] + alone[start] if alone else cost
            if single < fewest[start + 1]:
                fewest[start + 1] = single
            while end <= length and (span := stream[start:end]) in prefixes:
                if cost < fewest[end] and span in pieces:
                    fewest[end] = cost
                end += 1
        return fewest[length]

    def _beyond_one_word(self, text: str) -> int:
        return self._ask_ctok(text) - self.frame - 1


@cache
class Tables:
    pieces: set[str]
    """These pieces are made of whole characters."""
    prefixes: set[str]
    """This holds every start of a piece, including the whole piece."""

    def __init__(self, version: str) -> None:
        self._version = version
        key = f"pieces {_FORMAT} {ctok_stamp(version)} {sys.version_info[:2]}"
        if stored := kv.get(key):
            self.pieces, self.prefixes = map(set, marshal.loads(stored))
        else:
            self.pieces = _marked_pieces(version)
            self.prefixes = _prefixes(self.pieces)
            # marshal would sort a set, which takes half a second.
            kv.put(key, marshal.dumps((list(self.pieces), list(self.prefixes))))

    def ask(self, text: str) -> int:
        """Return ctok's own count. Short texts are cached, since they come up again."""
        if len(text) > _LONGEST_KEPT:
            return self._count(text)
        return kv.cached_number(
            f"ctok {ctok_stamp(self._version)} {text}", lambda: self._count(text)
        )

    def _count(self, text: str) -> int:
        from ctxscope.tokens.tokenizers import ctok_model

        return ctok_model.token_count(text, self._version)


def _marked_pieces(version: str) -> set[str]:
    import ctok  # type: ignore[import-untyped]

    listing = "\0".join(
        piece + END if evidence["kind"] == "contraction" else piece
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
