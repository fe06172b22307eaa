from itertools import islice

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from ctxscope.tui.pager import HEADER, Pager, TextPosition, displayed, fold
from tests.tui.fake import part

START = TextPosition(0, HEADER)
TEXTS = st.lists(st.text("ab 語é\t\r\n\x1b😀", max_size=80), min_size=1, max_size=4)


def pager(*texts, headed=True):
    return Pager([part(str(n), text=text) for n, text in enumerate(texts)], headed=headed)


@given(TEXTS, st.integers(2, 30))
def test_lines_fit_and_lose_nothing(texts, width):
    lines = list(pager(*texts).lines_from(START, width))
    assert all(line.indent + cell_len(line.text) <= width for line in lines)
    assert "".join(line.text for line in lines) == "".join(map(displayed, texts)).replace("\n", "")


@given(TEXTS, st.integers(2, 30), st.booleans())
def test_lines_are_the_same_in_both_directions_from_any_line(texts, width, headed):
    pages = pager(*texts, headed=headed)
    lines = list(pages.lines_from(START, width))
    assert list(pages.lines_before(pages.end, width)) == lines[::-1]
    for n, line in enumerate(lines):
        assert list(pages.lines_before(line.place, width)) == lines[:n][::-1]
        assert list(pages.lines_from(line.place, width)) == lines[n:]


def test_lines_break_between_words():
    lines = pager("round half to even", headed=False).lines_from(START, 12)
    assert [line.text for line in lines] == ["round half ", "to even"]


def test_a_wrapped_line_of_code_hangs_under_its_beginning():
    lines = pager("7\t  total = price * count + tax", headed=False).lines_from(START, 24)
    assert [line.indent for line in lines] == [0, 6]


def test_the_end_of_a_huge_line_is_reached_directly():
    pages = pager("x" * 4_000_000 + "end")
    assert [line.text for line in islice(pages.lines_before(pages.end, 80), 2)] == ["end", "x" * 80]


def test_search_ignores_case_and_goes_round():
    pages = pager("Tax and tax", "none", "TAX")
    assert pages.find("tax", TextPosition(0, 1)) == TextPosition(0, 8)
    assert pages.find("tax", TextPosition(2, 1)) == TextPosition(0, 0)
    assert pages.find("tax", TextPosition(0, 8), backwards=True) == TextPosition(0, 0)
    assert pages.find("tax", TextPosition(0, 0), backwards=True) == TextPosition(2, 0)
    assert pages.find("vat", START) is None
    assert pages.rank("tax", TextPosition(0, 8)) == (2, 3)


def test_folding_keeps_offsets_for_every_character():
    everything = "".join(map(chr, range(0x110000)))
    assert len(fold(everything)) == len(everything)
