"""A shared report holds only what was declared public, so a new field is private by default."""

import pytest

from ctxscope.report import blocks
from ctxscope.report.blocks import Column, Divider, Paragraph, Quote, Table
from ctxscope.report.palette import Span
from ctxscope.report.render import markdown, terminal

SECRET = "confidential"
PUBLIC = Column("size", public=True)


@pytest.mark.parametrize(
    "block",
    [
        blocks.Heading(SECRET),
        Paragraph(SECRET),
        Paragraph([Span(SECRET, public_text="a reply")], public=True),
        Quote(SECRET),
        Quote("a rule", [Paragraph(SECRET)], public=True),
        blocks.Bullets([SECRET]),
        Table([PUBLIC, Column("new")], [["1", SECRET]]),
        Table([PUBLIC], [[Span(SECRET, public_text="a reply")]]),
        Table([PUBLIC], [["1"], Divider(SECRET)]),
        blocks.Patch([f"+{SECRET}"], None),
        blocks.TokenPieces([SECRET]),
        blocks.Hint("Run", SECRET),
    ],
)
def test_text_that_is_not_declared_public_shows_in_a_terminal_and_is_not_shared(block):
    assert SECRET in "".join(terminal.render([block], 80).plain())
    assert SECRET not in markdown.render([block])


def test_a_public_column_is_shared_without_its_private_neighbour():
    table = Table([PUBLIC, Column("new")], [["1", SECRET]])
    assert markdown.render([table]) == "| size |\n|---|\n| 1 |\n"
