"""This module makes a report safe to share: it drops the private blocks."""

from collections.abc import Iterable, Iterator

from ctxscope.report.blocks import Block, Cell, Divider, Paragraph, Quote, Table
from ctxscope.report.palette import Span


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
