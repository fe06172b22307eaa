"""This renderer writes public blocks as Markdown. It masks secrets, and escapes all text."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from ctxscope.model.text import printable
from ctxscope.report.blocks import (
    Align,
    Block,
    Bullets,
    Cell,
    Divider,
    Heading,
    Paragraph,
    Quote,
    Table,
)
from ctxscope.report.masking import mask
from ctxscope.report.palette import Span, Tone
from ctxscope.report.privacy import public_blocks

# A backslash stops markup, but forges still link mentions, references and addresses after it.
_ACTIVE = re.compile(r"[@#`<>\[\]|*_\\&]|://|\w\.[^\W\d]|(?i:www\.|gh-\d)|:[\w+-]+:|[0-9a-f]{7}")
_WORD = re.compile(r"(?:`[^`]{1,200}`|[^ ])+")
_CODE_SPAN = re.compile(r"`\w[\w .=-]*`[.,]?")
_ESCAPED = re.compile(r"[~$]|^[-+=](?= )|(?<=\d)[.)](?= )")


def render(blocks: Iterable[Block]) -> str:
    return (
        "\n\n".join(filter(None, ("\n".join(_lines(block)) for block in public_blocks(blocks))))
        + "\n"
    )


def escape(text: str) -> str:
    """Write one line, in which any word that could act as markup, a link or a mention is code."""
    words = _WORD.findall(printable(" ".join(mask(text).split())))
    return " ".join(write(" ".join(run)) for write, run in groupby(words, key=_writer))


def _writer(word: str) -> Callable[[str], str]:
    if _CODE_SPAN.fullmatch(word):
        return str
    return code if _ACTIVE.search(word) else _plain


def _plain(text: str) -> str:
    return _ESCAPED.sub(r"\\\g<0>", text)


def code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _lines(block: Block) -> Iterator[str]:
    """Markdown has no way to draw a chart, so it leaves one out."""
    match block:
        case Heading(text):
            yield f"### {escape(text)}"
        case Paragraph():
            yield escape(block.plain_text)
        case Bullets(items):
            yield from (f"- {escape(item)}" for item in items)
        case Quote(text, remarks):
            yield f"- “{escape(text)}”"
            yield from (f"  - {escape(remark.plain_text)}" for remark in remarks)
        case Table(columns, rows):
            yield _row(column.title for column in columns)
            rules = ("--:" if column.align is Align.RIGHT else "---" for column in columns)
            yield f"|{'|'.join(rules)}|"
            yield from (_row([row.text] if isinstance(row, Divider) else row) for row in rows)


def _row(cells: Iterable[Cell]) -> str:
    return "| " + " | ".join(_cell(cell).replace("|", "\\|") for cell in cells) + " |"


def _cell(cell: Cell) -> str:
    if isinstance(cell, Span):
        return f"**{escape(cell.text)}**" if cell.colour is Tone.BAD else escape(cell.text)
    return escape(cell) if isinstance(cell, str) else ""
