from itertools import accumulate
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxscope.analysis.dilution_index import LENGTH, POSITION, along, index

depths, sizes = st.floats(0, 1), st.integers(3_000, 3_000_000)
windows = st.integers(1_000, 2_000_000)
SLACK = 1e-12


@pytest.mark.parametrize(
    ("size", "window", "golden"),
    [
        (8_000, 200_000, [0.000, 0.066, 0.155, 0.116, 0.091]),
        (100_000, 200_000, [0.098, 0.157, 0.238, 0.202, 0.180]),
        (180_000, 200_000, [0.254, 0.265, 0.280, 0.246, 0.225]),
        (900_000, 1_000_000, [0.629, 0.635, 0.643, 0.626, 0.615]),
    ],
)
def test_golden_values(size, window, golden):
    assert [round(index(depth, size, window), 3) for depth in (0, 0.1, 0.5, 0.9, 1)] == golden


def test_knots_recompute_from_the_published_rows():
    accuracy = [
        [75.8, 57.2, 53.8, 55.4, 63.2],
        [59.9, 55.9, 56.8, 57.2, 60.1],
        [53.7, 51.8, 52.2, 52.7, 56.3],
        [68.6, 57.4, 55.3, 52.5, 55.0],
    ]
    means = [mean(column) for column in zip(*accuracy, strict=True)]
    assert [along(POSITION, x) for x, _ in POSITION] == [round(m / means[0], 3) for m in means]
    lowest = accumulate([97.3, 91.4, 97.2, 90.5, 86.0, 79.3, 57.5, 36.6], min)
    assert [along(LENGTH, x) for x, _ in LENGTH] == [round(score / 97.3, 3) for score in lowest]


def test_short_document_has_no_index():
    assert index(0.5, 2_999, 200_000) is None


@given(depths, sizes, windows, st.integers(0, 10**6))
def test_index_is_bounded_rises_with_length_and_falls_with_the_window(depth, size, window, more):
    value = index(depth, size, window)
    assert 0 <= value <= 0.683
    assert index(depth, size + more, window) >= value - SLACK
    assert index(depth, size, window + more) <= value + SLACK


@given(st.floats(0.2, 0.8), sizes, st.integers(2, 50))
def test_up_to_half_full_the_middle_is_worst_and_the_window_has_no_effect(depth, size, times):
    value = index(depth, size, size * times)
    assert value > max(index(0, size, size * times), index(1, size, size * times))
    assert value == index(depth, size, size * 2)


@given(st.floats(14 / 19, 1), sizes, windows, windows)
def test_window_has_no_effect_near_the_end(depth, size, one, other):
    assert index(depth, size, one) == pytest.approx(index(depth, size, other))


@given(depths, depths, sizes, windows)
def test_index_moves_gently_with_depth_and_never_rises_in_a_full_window(one, other, size, window):
    near, far = sorted((one, other))
    assert abs(index(near, size, window) - index(far, size, window)) <= 0.66 * (far - near) + SLACK
    assert index(far, size, size) <= index(near, size, size) + SLACK
