import gzip

import pytest
from tiktoken_ext import openai_public

from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers import openai
from ctxscope.tokens.tokenizers.select import by_name
from tests.tokens.support import in_new_process

each_encoding = pytest.mark.parametrize("name", openai.DEFINITIONS)


@each_encoding
def test_the_definition_agrees_with_tiktokens(name, monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda _, expected_hash: expected_hash)
    theirs = getattr(openai_public, name)()
    expected = (theirs["mergeable_ranks"], theirs["pat_str"], theirs["special_tokens"])
    assert openai.DEFINITIONS[name] == expected


@pytest.mark.parametrize(("name", "tokens"), [("o200k_base", 8), ("cl100k_base", 9)])
def test_each_encoding_has_its_own_ranks(name, tokens):
    assert by_name(name).count("お誕生日おめでとう") == tokens


@each_encoding
def test_pieces_spell_the_text(name):
    text = "Naïve 漢字 👩‍💻\r\n\tx = 1\0"
    pieces = by_name(name).split(text)
    assert "".join(pieces) == text
    assert len(pieces) == by_name(name).count(text) == by_name(name).count_embedded(text)


def test_a_typed_special_token_is_plain_text():
    assert by_name("o200k").count("<|endoftext|>") == 7


def test_a_lone_surrogate_counts_as_a_replacement_character():
    assert by_name("o200k").count("cut \ud83d") == by_name("o200k").count("cut \ufffd")


@each_encoding
def test_a_huge_whitespace_run_is_counted_with_a_caveat_cold_and_warm(name):
    text = "'a' + ' ' * 990_000 + 'b'"
    ask = f"[(t := select.by_name({name!r})).count({text}), t.caveat({text})]"
    (tokens, caveat), _ = in_new_process(ask)
    # The longest token is 128 spaces.
    assert tokens == pytest.approx(990_000 / 128, rel=0.01)
    assert "approximate" in caveat
    assert in_new_process(ask) == ([tokens, caveat], [])


def test_long_runs_within_the_limit_earn_no_caveat():
    assert openai.OpenAIEncoder("o200k_base").caveat((" " * 100_000 + "a") * 3) is None


@pytest.mark.parametrize(
    "content", [gzip.compress(b"YQ== 0\n", mtime=0), b"junk", gzip.compress(b"a", mtime=0)[:-9]]
)
def test_damaged_ranks_are_refused(content, tmp_path, monkeypatch):
    (tmp_path / "o200k_base.tiktoken.gz").write_bytes(content)
    monkeypatch.setattr(openai, "RANKS_FOLDER", tmp_path)
    with pytest.raises(CtxscopeError, match=r"o200k_base\.tiktoken\.gz is missing or damaged"):
        openai.OpenAIEncoder("o200k_base").count("a")
