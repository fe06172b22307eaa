import json

import pytest

import ctxscope
from ctxscope.tokens.tokenizers import oversize, select
from tests.support.running import run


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
    counter = select.by_name(tokenizer)
    small, large = "xyz" * 5_000, "xyz" * 500_000
    assert counter.count(large) == pytest.approx(counter.count(small) * 100, rel=0.02)
    assert "from a sample" in counter.caveat(large)
    assert counter.caveat(small) is None


def test_a_sampled_part_is_an_estimate_and_the_next_document_is_not_blamed():
    def document(text):
        body = {"model": "gpt-5", "messages": [{"role": "user", "content": text}]}
        return ctxscope.load(body).document()

    sampled, plain = document("xyz" * 500_000), document("xyz")
    assert [part.basis for part in sampled.parts if part.text] == ["estimated"]
    assert any("from a sample" in warning for warning in sampled.warnings)
    assert [part.basis for part in plain.parts if part.text] == ["counted"]
    assert not any("from a sample" in warning for warning in plain.warnings)


def test_a_sampled_file_is_an_estimate():
    ran = run("tokens", "--json", "--tokenizer", "o200k_base", stdin="xyz" * 500_000)
    assert json.loads(ran.out)["basis"] == "estimated"
    assert "from a sample" in ran.err


def test_too_much_to_split_is_refused():
    ran = run("tokens", "--split", stdin="a " * 100_001)
    assert ran.code == 2
    assert "at most 200,000 characters" in ran.err
