from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from ctxscope.analysis.timeline import events_of
from ctxscope.model.enums import Kind
from ctxscope.report.charts.cells import covered, legible_turns, map_parts, stack_columns
from ctxscope.report.charts.data import StackChart
from tests.tui.fake import COMPACTED_AT, FakeSession, document, part

SIZES = st.lists(st.tuples(st.sampled_from(Kind), st.integers(1, 10**6)), min_size=1, max_size=40)


def placed(sizes):
    return document([part(str(n), kind, tokens) for n, (kind, tokens) in enumerate(sizes)]).parts


@given(SIZES, st.integers(len(Kind), 300))
def test_the_map_fills_its_cells_and_shows_every_kind(sizes, cells):
    drawn = map_parts(placed(sizes), cells)
    assert len(drawn) == cells
    assert {each.kind for each in drawn} == {kind for kind, _ in sizes}


def test_the_map_is_in_document_order():
    drawn = map_parts(placed([(Kind.TOOLS, 20), (Kind.FILES, 50), (Kind.TOOLS, 30)]), 10)
    assert "".join(each.id for each in drawn) == "0011111222"


def test_a_kind_of_many_small_parts_keeps_its_share_of_the_map():
    drawn = map_parts(placed([(Kind.FILES, 80), (Kind.HISTORY, 20)] * 5000), 100)
    assert Counter(each.kind for each in drawn) == {Kind.FILES: 80, Kind.HISTORY: 20}


def test_a_document_without_tokens_has_no_map():
    assert map_parts(placed([(Kind.PROMPT, 0)]), 10) == []


def test_stretches_cover_the_cells_they_touch():
    assert covered([(10, 20), (55, 0), (100, 0)], 100, 10) == {1, 2, 5, 9}


@given(st.integers(1, 100))
def test_columns_keep_every_turn_the_peak_and_the_compaction(cells):
    turns = FakeSession().turns
    columns = stack_columns(StackChart(turns, events_of(turns), []), range(1, 31), cells)
    assert {turn for column in columns for turn in column.turns} == set(range(1, 31))
    assert max(column.size for column in columns) == max(turn.reported for turn in turns)
    assert [column.compaction for column in columns if column.compaction] == [COMPACTED_AT]


@given(st.integers(1, 50_000), st.integers(0, 5000), st.integers(20, 200), st.data())
def test_the_turns_shown_exist_and_hold_the_chosen_one(turns, compactions, cells, data):
    chosen = data.draw(st.integers(1, turns))
    shown = legible_turns(turns, compactions, chosen, cells)
    assert chosen in shown
    assert 1 <= shown[0] <= shown[-1] <= turns


def test_only_crowded_compactions_narrow_the_turns_shown():
    assert legible_turns(10_000, 12, 5000, 96) == range(1, 10_001)
    assert legible_turns(10_000, 120, 5000, 96) == range(4001, 5001)
