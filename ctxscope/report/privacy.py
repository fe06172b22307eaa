"""This module makes a report safe to share: it drops private blocks, and masks secrets."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ctxscope.report.blocks import Block, Cell, Divider, Paragraph, Quote, Table
from ctxscope.report.palette import Span

MASK = "[masked]"

_NAME = r"[^\s/\\\"'`<>|:;,()\[\]]+"
_HOME = re.compile(
    # A Windows name can hold spaces, and JSON doubles its backslashes.
    rf"(?i:\b[a-z]:|/mnt/[a-z]|/cygdrive/[a-z]|(?<![\w.])/[a-z])[/\\]+"
    rf"(?i:Users|Documents and Settings)[/\\]+(?:{_NAME}(?: {_NAME}){{1,2}}(?=[/\\])|{_NAME})"
    rf"|(?:(?<![\w.~])|(?<=\\[nt]))(?:(?:/var|/usr|/export)?/(?:home|Users)/{_NAME}|/root\b)"
    rf"|\\+wsl[\w$.]*\\+{_NAME}\\+home\\+{_NAME}"
    # Agents name a project's folder after its path, with dashes for slashes.
    r"|(?<=[/\\])(?:[A-Za-z]-)?-(?:home|Users)-[^\s/\\\"'-]+"
)
_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\Z)"
    r"|(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?:"
    r"(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|ya29\.)"
    r"[\w-]{12,}"
    r"|(?:hf_|npm_|pypi-)[A-Za-z0-9]{20}[\w-]*"
    r"|(?:AKIA|ASIA)[A-Z0-9]{12,}"
    r"|eyJ[\w-]{8,4000}\.[\w.-]{8,})"
)
_PASSWORD_IN_URL = re.compile(r"(://[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)")
_BEARER = re.compile(r"(?i)(\bBearer |\bAuthorization: Basic )(?=[\w.~+/=-]{12})[\w.~+/=-]+")
_SECRET_NAME = r"(?i:secret|token|passw(?:or)?d|(?:api|access|private|secret)[_-]?key)"
_VALUE = r"[^\s\"'`\\,;()\[\]{}<>]"
_ASSIGNED = re.compile(
    rf"({_SECRET_NAME}\\?[\"']? ?[:=] ?\\?[\"']"  # quoted
    rf"|{_SECRET_NAME}(?<=[A-Z])="  # an environment variable
    rf"|{_SECRET_NAME}(?: ?[:=] ?| is )(?={_VALUE}{{0,40}}\d))"  # bare, so it needs a digit
    rf"{_VALUE}{{6,}}"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{32,}={0,2}")


def public_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Keep only what a report has declared to be free of conversation text."""
    for block in blocks:
        match block:
            case Table() if any(column.public for column in block.columns):
                yield _public_table(block)
            case Table():
                pass
            case Paragraph(public=True):
                yield _public_paragraph(block)
            case Quote(public=True):
                remarks = [_public_paragraph(remark) for remark in block.remarks if remark.public]
                yield block._replace(remarks=remarks)
            case _ if block.public:
                yield block


def _public_table(table: Table) -> Table:
    kept = [at for at, column in enumerate(table.columns) if column.public]
    rows = [
        row if isinstance(row, Divider) else [_public_cell(row[at]) for at in kept]
        for row in table.rows
        if not isinstance(row, Divider) or row.public
    ]
    return table._replace(columns=[table.columns[at] for at in kept], rows=rows)


def _public_paragraph(paragraph: Paragraph) -> Paragraph:
    if isinstance(paragraph.text, str):
        return paragraph
    pieces = [_public_span(piece) if isinstance(piece, Span) else piece for piece in paragraph.text]
    return paragraph._replace(text=pieces)


def _public_cell(cell: Cell) -> Cell:
    return _public_span(cell) if isinstance(cell, Span) else cell


def _public_span(span: Span) -> Span:
    return span if span.public_text is None else Span(span.public_text, span.colour)


def mask(text: str) -> str:
    """Masking goes by shape, so a secret that looks like an ordinary word stays."""
    text = _KEY.sub(MASK, text)
    for pattern in (_PASSWORD_IN_URL, _BEARER, _ASSIGNED):
        text = pattern.sub(rf"\g<1>{MASK}", text)
    text = _HOME.sub("~", _LONG_WORD.sub(_mask_if_random, text))
    home = Path.home()
    return re.sub(rf"(?<![\w.]){re.escape(str(home))}\b", "~", text) if home.name else text


def mask_json(value: object) -> object:
    if isinstance(value, dict):
        return {mask(key): _mask_field(key, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def _mask_field(key: str, value: object) -> object:
    is_secret = isinstance(value, str) and re.search(f"{_SECRET_NAME}$", key)
    return MASK if is_secret else mask_json(value)


def _mask_if_random(word: re.Match[str]) -> str:
    """A long name in camel case has few digits, and a long number has no letters."""
    digits = sum(map(str.isdigit, word[0]))
    return MASK if 3 <= digits < len(word[0]) else word[0]
