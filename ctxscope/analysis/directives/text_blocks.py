"""This module cuts text into the blocks that a sentence cannot cross.

Chat is not Markdown: there a line break usually ends a sentence, and code is pasted unfenced. So
this reads lines, where a Markdown parser would join them and lose their offsets.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

TextBlockKind = Literal["prose", "item", "quote", "heading", "cell", "aside", "pasted"]

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_MARKS = re.compile(
    r"[\s\ufeff]*+(?P<quote>(?:>[ \t]*+)*+)"
    r"(?:(?P<heading>#{1,6}[ \t]+)"
    r"|(?P<item>(?:[-*+•–]|\d{1,3}[.)])[ \t\xa0]+(?:\[[ xX]\][ \t]+)?))?"
)
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_FRONT_MATTER = re.compile(r"\ufeff?---[ \t]*\r?\n(?=[\w-]+:)(?:.*\n){1,200}?---")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_CELL = re.compile(r"(?:\\\||[^|])+")
_TAG_ALONE = re.compile(r"</?[\w-]+(?: [^<>]*)?>")
_PASTED = re.compile(
    r"""
    # Logs and listings
    \[?\d{4}[-/]\d\d[-/]\d\d[T ]\d | \[?\d\d:\d\d:\d\d | \d+:\d+\s | \d+\s*[|│→] | E\s{3}
    | \[?(?:ERROR|WARN|INFO|DEBUG|FATAL|TRACE|FAIL(?:ED)?|PASS(?:ED)?)\b | npm\ (?:ERR|WARN)
    # Errors and stack traces
    | (?:Uncaught\ )?[\w.]*(?:Error|Exception|[a-z]Warning)(?:\ \w+)?: | Warning:\ [A-Z]
    | (?:error|warning|fatal|hint|remote|panic|help)(?:\[\w+\]|\ \w+\d)?: | \[(?:error|warn|info)
    | Traceback\ \( | File\ " | at\ \S+\ \( | \S{1,200}\.\w{1,9}[:(]\d+[:,]
    # Commands, diffs and code
    | \$\ | // | /\* | @@ | \+\+\+ | [\w.\[\]]+\ [-+:]?=\s | [\w.]+\(.*\)$ | use\ \w+(?:::|;)
    | (?:def|class|function|fn|func)\ \w+[(:] | (?:const|let|var)\ \w+\ ?[=:]
    | import\ [\w.]+$ | from\ [\w.]+\ import\ | (?:assert|raise|throw|return)\ .*[(=]
    | .*(?:[{}]|[)\]'"];)$
    """,
    re.VERBOSE,
)
_CLOSED = re.compile(r"[.!?:…][*_)\"”]*$")
_NARROWEST_WRAP = 60


@dataclass(frozen=True, slots=True)
class TextBlock:
    start: int
    end: int
    kind: TextBlockKind
    indent: int = 0
    is_numbered: bool = False


def text_blocks(text: str) -> Iterator[TextBlock]:
    """Yield every block outside fenced code, in order, without its list, quote or heading mark."""
    paragraph: list[TextBlock] = []
    for line in _lines(text):
        if paragraph and not (line and _continues(paragraph[0], line)):
            yield from _unwrapped(text, paragraph)
            paragraph = []
        if line:
            paragraph.append(line)
    yield from _unwrapped(text, paragraph)


def _lines(text: str) -> Iterator[TextBlock | None]:
    """Yield a block for each line or table cell, and None wherever a paragraph must end."""
    front_matter = _FRONT_MATTER.match(text)
    aside_until = front_matter.end() if front_matter else 0
    fence = ""
    for line in _LINE.finditer(text):
        marks = _MARKS.match(text, line.start(), line.end())
        assert marks
        start = marks.end()
        body = text[marks.end() : line.end()].rstrip()
        if fence:
            fence = "" if body.startswith(fence) or body.endswith(fence) else fence
        elif opening := _FENCE.match(body):
            fence = opening[0]
            yield None
        elif not body or _UNDERLINE.fullmatch(body) or _TAG_ALONE.fullmatch(body):
            yield None
        elif body.startswith("|"):
            cells = _CELL.finditer(text, start, start + len(body))
            yield from (TextBlock(*cell.span(), "cell") for cell in cells)
        else:
            if body.startswith("<!--") and start >= aside_until:
                closing = text.find("-->", start)
                aside_until = closing if closing >= 0 else len(text)
            kind = "aside" if start < aside_until else _kind(marks, body, line.end())
            indent = marks.start("quote") - line.start()
            is_numbered = (marks["item"] or "")[:1].isdigit()
            yield TextBlock(start, start + len(body), kind, indent, is_numbered)


def _kind(marks: re.Match[str], body: str, next_line: int) -> TextBlockKind:
    if marks["heading"]:
        return "heading"
    if marks["item"]:
        return "item"
    if marks["quote"]:
        return "quote"
    if _UNDERLINE.match(marks.string, next_line) and not _CLOSED.search(body):
        return "heading"
    return "pasted" if _PASTED.match(body) else "prose"


def _continues(first: TextBlock, line: TextBlock) -> bool:
    if first.kind == "quote":
        return line.kind == "quote"
    return first.kind in ("prose", "item") and line.kind == "prose"


def _unwrapped(text: str, paragraph: list[TextBlock]) -> Iterator[TextBlock]:
    """Join the lines that an editor wrapped, and leave apart those that a person ended."""
    if not paragraph:
        return
    lines = [text[line.start : line.end] for line in paragraph]
    closed = bool(_CLOSED.search(lines[-1]))
    punctuated = closed or lines[0][0].isupper()
    joined = paragraph[0]
    for line, above, below in zip(paragraph[1:], lines, lines[1:], strict=False):
        hangs = joined.kind == "item" and line.indent > joined.indent
        full = len(above) + len(below.split()[0]) >= _NARROWEST_WRAP
        runs_on = below[0].islower() and (full or closed)
        wrapped = punctuated and (runs_on or (full and closed))
        if not above.endswith(":") and (hangs or wrapped or above.endswith(",")):
            joined = replace(joined, end=line.end)
        else:
            yield joined
            joined = line
    yield joined
