"""A report's blocks as Markdown, with secrets masked and the log's text kept inert."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ctxscope.model.text import printable
from ctxscope.report.blocks import Block, Heading, Quote, Say, Table
from ctxscope.report.lines import Cell, styled
from ctxscope.report.masking import mask

# A backslash stops markup, but forges still link mentions, references and addresses after it.
_ACTIVE = re.compile(r"[@#`<>\[\]|*_\\&]|://|\w\.[^\W\d]|(?i:www\.|gh-\d)|:[\w+-]+:|[0-9a-f]{7}")
_ESCAPED = re.compile(r"[~$]|^[-+=](?= )|(?<=\d)[.)](?= )")


def render(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, ("\n".join(_lines(block)) for block in blocks))) + "\n"


def inert(text: str) -> str:
    """One line in which any word that could act as markup, a link or a mention is code."""
    words = printable(" ".join(mask(text).split())).split(" ")
    runs = groupby(words, key=lambda word: bool(_ACTIVE.search(word)))
    return " ".join(
        code(" ".join(run)) if is_active else _ESCAPED.sub(r"\\\g<0>", " ".join(run))
        for is_active, run in runs
    )


def code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def table_row(inert_cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in inert_cells) + " |"


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"### {inert(text)}"
        case Say(text):
            yield inert(text)
        case Quote(text, notes):
            yield f"- “{inert(text)}”"
            yield from (f"  - {inert(note)}" for note in notes)
        case Table(header, rows, align):
            yield _row(header)
            yield "|" + "".join("--:|" if each == ">" else "---|" for each in align)
            yield from map(_row, rows)


def _row(cells: Iterable[Cell]) -> str:
    return table_row(inert(styled(cell)[0]) for cell in cells)
