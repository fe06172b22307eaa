from hypothesis import given
from hypothesis import strategies as st

from ctxscope.model.basis import Basis
from ctxscope.model.enums import Kind
from ctxscope.tui.part_rows import TreeState, locate, part_row
from tests.tui.fake import billing_parts, document, part

FILES = ("kind", Kind.FILES)


def labels(outline, parts):
    return [f"{row.label} {row.count_label}".strip() for row in outline.rows(document(parts), {})]


def test_reads_of_one_file_merge_and_open_into_each_read():
    parts = [part("a.py", id="1"), part("b.py", tokens=150), part("a.py", id="2", entered=4)]
    assert labels(TreeState(opened={FILES}), parts) == ["Files read 3", "a.py ×2", "b.py"]
    assert labels(TreeState(opened={FILES, ("file", "a.py")}), parts)[2:4] == ["turn 1", "turn 4"]


def test_small_parts_fold_into_one_row_unless_pinned():
    parts = [part(f"f{n}", tokens=n + 1) for n in range(10_000)]
    assert labels(TreeState(opened={FILES}), parts)[-2:] == ["f9995", "9,995 more"]
    assert labels(TreeState(opened={FILES}, pinned="f7"), parts)[-2:] == ["f7", "9,994 more"]


def test_sorting_by_position_follows_the_document():
    parts = [part("p", Kind.PROMPT, 1), part("small", tokens=2), part("large", tokens=9)]
    outline = TreeState(by_size=False, opened={FILES})
    assert labels(outline, parts) == ["Prompt", "Files read 2", "small", "large"]


@given(st.integers(1, 30), st.booleans())
def test_rows_add_up_at_each_level(turn, by_size):
    whole = document(billing_parts(turn))
    rows = TreeState(by_size, {("kind", kind) for kind in Kind}).rows(whole, {})
    assert sum(row.tokens for row in rows if not row.guide) == whole.size
    assert sum(row.tokens for row in rows if row.guide) == whole.size


def test_a_row_with_one_estimate_is_an_estimate():
    whole = document([part("a"), part("b", basis=Basis.ESTIMATED)])
    assert TreeState().rows(whole, {})[0].basis is Basis.ESTIMATED


def test_a_missing_part_is_located_at_its_kind():
    rows = TreeState().rows(document([part("t", Kind.TOOLS, 900), part("a")]), {})
    assert rows[locate(rows, part_row(part("gone")))].key == FILES
