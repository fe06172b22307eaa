"""This module wraps and searches many parts, and touches only the text near the screen."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from ctxscope.model.document import Part
from ctxscope.model.segment import layout_of
from ctxscope.model.text import printable

HEADER = -1
"""The line that names a part has this offset."""

# A line is wrapped in pieces, so that one of a million characters costs no more than others.
_PIECE = re.compile(r"[^\n]{1,20000}\n?|\n")
_LEAD = re.compile(r" *(\d+[. ]|[-*] )? *", re.ASCII)


class TextPosition(NamedTuple):
    part: int
    """This is an index into the pager's parts."""
    offset: int


class ScreenLine(NamedTuple):
    place: TextPosition
    text: str
    indent: int = 0
    """The rest of a wrapped line is indented by this many cells, to stay under its beginning."""


def displayed(text: str) -> str:
    return printable(text).expandtabs(4)


def fold(text: str) -> str:
    """Lower the case and keep every offset. İ alone would grow, and ς depends on its place."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


@lru_cache(maxsize=1024)
def wrap(piece: str, width: int, hang: int) -> tuple[int, ...]:
    """Return where each screen line of a piece begins.

    All but the first are `hang` cells shorter.
    """
    starts = [0]
    while True:
        start = starts[-1]
        room = width - hang if start else width
        line = piece[start : start + room]
        if not line.isascii() and cell_len(line) > room:
            line = chop_cells(line, room)[0] or line[0]
        if start + len(line) >= len(piece):
            return tuple(starts)
        starts.append(start + (line.rfind(" ", len(line) // 3) + 1 or len(line)))


class Pager:
    """A pager shows parts as screen lines. A position is a character, so it survives a resize."""

    def __init__(self, parts: Sequence[Part], *, headed: bool) -> None:
        self.parts = parts
        self.headed = headed
        self._texts: dict[int, str] = {}
        self._folded: dict[int, str] = {}
        self._pieces: dict[int, list[int]] = {}

    @property
    def end(self) -> TextPosition:
        return TextPosition(len(self.parts), HEADER)

    def text(self, part: int) -> str:
        if part not in self._texts:
            self._texts[part] = displayed(self.parts[part].text)
        return self._texts[part]

    def folded(self, part: int) -> str:
        if part not in self._folded:
            self._folded[part] = fold(self.text(part))
        return self._folded[part]

    def lines_from(self, place: TextPosition, width: int) -> Iterator[ScreenLine]:
        """Yield the line that holds `place`, and all after it."""
        for part in range(place.part, len(self.parts)):
            offset = place.offset if part == place.part else HEADER
            if self.headed and offset == HEADER:
                yield ScreenLine(TextPosition(part, HEADER), "")
            for piece in range(self._piece_at(part, offset), len(self._bounds(part)) - 1):
                lines = self._wrapped(part, piece, width)
                skipped = bisect_right(lines, offset, key=lambda line: line.place.offset) - 1
                yield from lines[max(skipped, 0) :]

    def lines_before(self, place: TextPosition, width: int) -> Iterator[ScreenLine]:
        """Yield the lines that begin before `place`, nearest first."""
        for part in range(min(place.part, len(self.parts) - 1), -1, -1):
            offset = place.offset if part == place.part else len(self.text(part))
            for piece in range(self._piece_at(part, offset), -1, -1):
                lines = self._wrapped(part, piece, width)
                yield from (line for line in reversed(lines) if line.place < place)
            if self.headed and TextPosition(part, HEADER) < place:
                yield ScreenLine(TextPosition(part, HEADER), "")

    def find(
        self, query: str, start: TextPosition, *, backwards: bool = False
    ) -> TextPosition | None:
        """Find the first match from `start` on, or the last before it. The search wraps round."""
        query = fold(query)
        offset = max(start.offset, 0)
        others = [*range(start.part + 1, len(self.parts)), *range(start.part)]
        here = self.folded(start.part)
        near = (
            here.rfind(query, 0, offset + len(query) - 1) if backwards else here.find(query, offset)
        )
        if near >= 0:
            return TextPosition(start.part, near)
        search = str.rfind if backwards else str.find
        for part in chain(reversed(others) if backwards else others, [start.part]):
            if (found := search(self.folded(part), query)) >= 0:
                return TextPosition(part, found)
        return None

    def rank(self, query: str, match: TextPosition) -> tuple[int, int]:
        """Return which match this is, from 1, and how many there are."""
        query = fold(query)
        counts = [self.folded(part).count(query) for part in range(len(self.parts))]
        before = sum(counts[: match.part]) + self.folded(match.part).count(query, 0, match.offset)
        return before + 1, sum(counts)

    def token_at(self, place: TextPosition) -> int:
        """Return roughly how many of the document's tokens come before a place."""
        part = self.parts[place.part]
        return part.start + part.tokens * max(place.offset, 0) // max(len(self.text(place.part)), 1)

    def _bounds(self, part: int) -> list[int]:
        if part not in self._pieces:
            text = self.text(part)
            starts = [piece.start() for piece in _PIECE.finditer(text)]
            self._pieces[part] = [*(starts or [0]), len(text)]
        return self._pieces[part]

    def _piece_at(self, part: int, offset: int) -> int:
        bounds = self._bounds(part)
        return max(min(bisect_right(bounds, offset), len(bounds) - 1) - 1, 0)

    def _wrapped(self, part: int, piece: int, width: int) -> list[ScreenLine]:
        first, last = self._bounds(part)[piece : piece + 2]
        text = self.text(part)[first:last].removesuffix("\n")
        number_width = layout_of(self.parts[part].call).displayed_number_width(text)
        lead = _LEAD.match(text, number_width)
        hang = min(lead.end() if lead else 0, max(width, 0) // 3)
        starts = wrap(text, max(width, 2), hang)
        return [
            ScreenLine(TextPosition(part, first + start), text[start:stop], hang if start else 0)
            for start, stop in zip(starts, [*starts[1:], len(text)], strict=True)
        ]
