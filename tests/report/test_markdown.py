import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ctxscope.report.blocks import Column, Paragraph, Quote, Table
from ctxscope.report.render.markdown import render

PIECES = [
    *"|`\\*_ \n-a",
    "``",
    "~~",
    "<b>",
    "[x](y)",
    "![x](y)",
    "@name",
    "#12",
    "http://a.b",
    "1. ",
]
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def shape(text):
    columns = [Column("a", public=True), Column("b", public=True)]
    remark = Paragraph(f"at {text}", public=True)
    blocks = [Quote(text, [remark], public=True), Table(columns, [[text, "last"]])]
    return PARSER.parse(render(blocks))


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_log_text_is_only_ever_text_or_code(text):
    tokens = shape(text)
    assert [token.type for token in tokens] == [each.type for each in shape("plain")]
    inline = [child for token in tokens for child in token.children or ()]
    assert inline[-1].content == "last"
    assert {each.type for each in inline} <= {"text", "code_inline"}
    assert not any(re.search("[@#]|://", each.content) for each in inline if each.type == "text")


def test_a_plain_code_span_stays_one():
    assert (
        render([Paragraph("Run `ctxscope handoff`.", public=True)]) == "Run `ctxscope handoff`.\n"
    )
