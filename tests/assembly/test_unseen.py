from hypothesis import given
from hypothesis import strategies as st

from ctxscope.assembly.counting.count import UnseenTracker


def reckon(*shortfalls):
    reckoning = UnseenTracker()
    for turn, shortfall in enumerate(shortfalls, 1):
        reckoning.add(turn, 2 * turn - 1, shortfall)
    return [(entry.turn, entry.tokens) for entry in reckoning.entries]


def test_later_shortfall_is_placed_at_its_own_turn():
    assert reckon(1000, 1000, 1110) == [(1, 1000), (3, 110)]


def test_a_token_or_two_joins_the_leading_entry():
    assert reckon(1000, 1110, 1112, 1111) == [(1, 1001), (2, 110)]


def test_negative_step_shrinks_the_newest_entries_first():
    assert reckon(1000, 1100, 1150, 1070) == [(1, 1000), (2, 70)]


@given(st.lists(st.integers(-50, 500), min_size=1))
def test_entries_are_never_negative_and_add_up_to_the_last_shortfall(shortfalls):
    sizes = [tokens for _, tokens in reckon(*shortfalls)]
    assert min(sizes) >= 0
    assert sum(sizes) == max(shortfalls[-1], 0)
