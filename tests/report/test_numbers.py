import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from ctxscope.model.enums import Kind
from ctxscope.report import numbers
from ctxscope.report.charts.draw import apportion
from ctxscope.report.shorten import shorten


@pytest.mark.parametrize(
    ("count", "text"), [(950, "950"), (4_240, "4.2k"), (142_310, "142k"), (999_900, "1M")]
)
def test_rounded(count, text):
    assert numbers.rounded(count) == text


def test_long_path_keeps_its_file_name():
    assert shorten("services/billing/internal/tax.py", 16) == "servi…nal/tax.py"


@given(st.text("a/猫 \x1b\n"), st.integers(1, 30))
def test_shortened_name_fits_and_is_printable(name, width):
    short = shorten(name, width)
    assert cell_len(short) <= width
    assert short.isprintable()


@given(
    st.dictionaries(st.sampled_from(Kind), st.integers(1, 10**6), min_size=1), st.integers(12, 300)
)
def test_cells_are_all_shared_out_and_no_kind_is_hidden(sizes, cells):
    given_cells = apportion(sizes, cells)
    assert sum(given_cells.values()) == cells
    assert given_cells.keys() == sizes.keys()
    assert min(given_cells.values()) >= 1
