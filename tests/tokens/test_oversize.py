import pytest

from ctxscope.tokens import oversize
from tests.running import run
from tests.tokens.support import in_new_process


@pytest.mark.parametrize("unit", ["x", " ", "-", "漢字"])
def test_a_long_wordless_text_is_sampled_and_scaled(unit):
    text, asked = unit * 2_000_000, []

    def count(sample):
        asked.append(len(sample))
        return len(sample) // 2

    assert oversize.bounded(count, text) == len(text) // 2
    assert asked == [50_000]
    assert "estimate" in oversize.caveat(text)


def test_text_with_words_is_counted_whole_up_to_the_limit():
    assert oversize.caveat("one " * 4_000_000) is None
    assert "16,000,000" in oversize.caveat("one " * 4_000_001)
    assert oversize.caveat("x" * 1_000_000) is None


@pytest.mark.parametrize("tokenizer", ["claude-4.8", "o200k_base"])
def test_a_sampled_count_is_close_and_warns(tokenizer):
    # In a process of its own, since a tokenizer keeps its caveats.
    counts = "t.count('xyz' * 5_000), t.count('xyz' * 500_000), t.caveats"
    ask = f"[(t := choice.by_name({tokenizer!r})).name, {counts}]"
    (_, small, large, caveats), _ = in_new_process(ask)
    assert large == pytest.approx(small * 100, rel=0.02)
    assert "from a sample" in caveats[-1]


def test_too_much_to_split_is_refused():
    ran = run("tokens", "--split", stdin="a " * 100_001)
    assert ran.code == 2
    assert "at most 200,000 characters" in ran.err
