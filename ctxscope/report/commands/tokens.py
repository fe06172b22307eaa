"""`tokens` reports the size of some files, and can show their text cut into tokens."""

from collections.abc import Iterator

from ctxscope.model.basis import Basis
from ctxscope.model.text import one_line, printable
from ctxscope.report import numbers
from ctxscope.report.blocks import (
    Align,
    Block,
    Column,
    Gap,
    Heading,
    Paragraph,
    Row,
    Table,
    TokenPieces,
    number_column,
)
from ctxscope.report.palette import Tone
from ctxscope.tokens.count_files import STANDARD_INPUT, FileCounts

_NO_TEXT = "∅"
_WHITESPACE_SIGNS = str.maketrans({"\n": "↵\n", "\t": "→"})


def report(counts: FileCounts) -> Iterator[Block]:
    files = counts.files
    subject = source_name(files[0].path) if len(files) == 1 else numbers.plural(len(files), "file")
    total = numbers.tokens(counts.total, counts.basis)
    size = f"is {total} token" if counts.total == 1 else f"are {total} tokens"
    answer = f"There {size} in {subject}, {counts.basis} with {counts.tokenizer}."
    yield Paragraph(answer, Tone.STRONG, public=True)
    if len(files) > 1:
        rows: list[Row] = [
            [numbers.tokens(file.tokens, counts.basis), source_name(file.path)] for file in files
        ]
        columns = [number_column("tokens"), Column("file", Align.FIT, public=True)]
        yield from (Gap(), Table(columns, rows))
    for file in files:
        if file.pieces:
            yield Heading(source_name(file.path)) if len(files) > 1 else Gap()
            yield TokenPieces([_visible(piece) for piece in file.pieces])
    remarks = list(notes(counts))
    if any("" in (file.pieces or ()) for file in files):
        remarks.append(f"{_NO_TEXT} is a token that marks what follows, or holds part of it.")
    if remarks:
        yield Gap()
        yield from (Paragraph(remark, Tone.MUTED, public=True) for remark in remarks)


def source_name(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else one_line(path, 1000)


def notes(counts: FileCounts) -> Iterator[str]:
    if counts.free_line_break:
        yield "A final line break is free: Claude's message frame absorbs it."
    if counts.illustrative and any(file.pieces for file in counts.files):
        if counts.basis is Basis.ESTIMATED:
            yield "The pieces are illustrative: they come from a stand-in tokenizer."
        else:
            yield "The pieces are illustrative: Claude's real boundaries are not published."


def _visible(piece: str) -> str:
    return printable(piece).translate(_WHITESPACE_SIGNS) or _NO_TEXT
