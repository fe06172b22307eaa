"""This module splits chat or Markdown into sentences that keep their place in the source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ctxscope.analysis.directives.language import languages
from ctxscope.analysis.directives.text_blocks import TextBlock, text_blocks
from ctxscope.tokens.tokenizers import oversize

# A code span or a quotation: what it holds neither ends a sentence nor counts as a cue.
ENCLOSED = (
    r"(?P<code>``[^`]{1,300}+``|`[^`]{1,300}+`)"
    r"""|(?P<quote>(?<!\w)"[^"]{1,300}+"|“[^“”]{1,300}+”|«[^«»]{1,300}+»"""
    r"|(?<!\w)['‘](?:[^'‘’]|['’](?=\w)){1,200}+['’])"
)
_STOP = re.compile(rf"{ENCLOSED}|(?P<stop>(?<![.!?…])[.!?…]++[*_)\]]*+(?=\s|$)|[。！？।؟]++)")
_LAST_WORD = re.compile(r"[\w.]*$")
_CAPITAL_NEXT = re.compile(r"\s+[A-ZÀ-Ý]")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """This is exactly `source[start:end]`."""
    start: int
    end: int
    line: int
    """The sentence starts on this line, counted from 1."""


def sentences(text: str) -> list[Sentence]:
    """Return every sentence outside fenced code, in order."""
    return [sentence for _, sentence in sentences_in_blocks(text)]


def sentences_in_blocks(text: str) -> Iterator[tuple[TextBlock, Sentence]]:
    if oversize.caveat(text):
        text = text[: oversize.LONGEST_WORDLESS]
    line = 1
    counted = 0
    for block in text_blocks(text):
        start = block.start
        for end in (*_ends(text, block), block.end):
            body = text[start:end].lstrip()
            first = end - len(body)
            body = body.rstrip()
            start = end
            if any(map(str.isalpha, body)):
                line += text.count("\n", counted, first)
                counted = first
                yield block, Sentence(body, first, first + len(body), line)


def _ends(text: str, block: TextBlock) -> Iterator[int]:
    for found in _STOP.finditer(text, block.start, block.end):
        capital_next = _CAPITAL_NEXT.match(text, found.end(), block.end)
        if (found["quote"] and found["quote"][-2] in ".!?" and capital_next) or (
            found["stop"] and not _is_pause(text, found, bool(capital_next))
        ):
            yield found.end()


def _is_pause(text: str, stop: re.Match[str], capital_next: bool) -> bool:
    if not stop[0].startswith("."):
        return False
    before = _LAST_WORD.search(text[max(0, stop.start() - 8) : stop.start()])
    word = before[0].lower() if before else ""
    if word == "etc" or (not word and text[stop.start() - 1 : stop.start()] == " "):
        return not capital_next
    return any(word in language.abbreviations for language in languages())
