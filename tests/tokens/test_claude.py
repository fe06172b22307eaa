import random
from pathlib import Path

import pytest

from ctxscope.tokens.tokenizers.claude import ClaudeEncoder
from ctxscope.tokens.tokenizers.select import by_name, for_model

ctok = pytest.importorskip("ctok", reason="ctok needs Python 3.12")

FRAMES = {"3.0": 7, "4.7": 11, "4.8": 6}
FRAGMENTS = [
    *["a", "I", "the", "The", "THE", "HELLO", "camelCase", "XMLHttp", "fiabilise", "snake_case"],
    *["'", "'s", "'t", "'ll", "'re", "'ve", "'d", "'m", "'S", "don't", "’s", "“", "”", "s", "ll"],
    *["é", "École", "ÉCOLE", "straße", "İ", "ǅ", "слово", "Слово", "λόγος", "שלום", "كلمة", "Việt"],
    *["e\u0301", "\u0301", "\u0308", "\u200d", "\ufe0f", "\u00a0", "\u2028", "\ufeff", "\ue000"],
    *["\0", "\x07", "\x1b", "\x7f", "\x85", "\ud83d", "\udc00", "\ufdd0", "\ufdd1", "⟨bow⟩"],
    *["漢字", "かな", "한국어", "ไทย", "。", "😀", "👩‍💻", "→", "—", "٣", "²"],
    *["→", "─", "──", "│", "╭", "…", "•", "·", "×", "✓", "⚠", "↚", "\u0338", "█", "❧", "❨"],
    *[" "] * 20,
    *["  ", "    ", "\t", "\n", "\n", "\n\n", "\r\n", "\r\n", "\r", "7", "42", "31415", "3.14"],
    *'!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~',
    *["==", "->", "://", "```", "</", "...", "-" * 40],
]


@pytest.fixture(scope="module", params=FRAMES)
def version(request):
    return request.param


@pytest.fixture(scope="module")
def vocabulary(version):
    return ClaudeEncoder(version)


def awkward_texts(seed, number):
    chance = random.Random(seed)
    return ["".join(chance.choices(FRAGMENTS, k=chance.randint(1, 14))) for _ in range(number)]


def test_counts_equal_ctoks_on_awkward_text(vocabulary, version):
    for text in awkward_texts(1, 4000):
        assert vocabulary.count(text) == ctok.token_count(text, version) - FRAMES[version], text


def test_counts_equal_ctoks_on_source_code(vocabulary, version):
    text = Path(random.__file__).read_text(encoding="utf-8")
    assert vocabulary.count(text) == ctok.token_count(text, version) - FRAMES[version]


def test_an_embedded_count_is_what_the_text_adds_between_tags(vocabulary, version):
    tags = ctok.token_count(">a</", version) - 1
    for text in awkward_texts(2, 500):
        assert vocabulary.count_embedded(text) == ctok.token_count(f">{text}</", version) - tags


def test_there_is_a_piece_for_each_token_and_they_spell_the_text(vocabulary, version):
    for text in awkward_texts(3, 500):
        pieces = vocabulary.split(text)
        assert len(pieces) == vocabulary.count(text)
        assert not pieces or "".join(pieces) == ctok.normalize(text, version)


def test_pieces_keep_case_and_spaces():
    tokenizer = for_model("claude-sonnet-4-5")
    assert tokenizer.count("Je fiabilise la prod") == 6
    assert tokenizer.split("Je fiabilise la prod") == ["Je", " fi", "abil", "ise", " la", " prod"]


def test_a_character_of_several_tokens_goes_to_the_last():
    assert by_name("claude-4.8").split("漢字") == ["", "漢", "字"]


def test_a_final_line_break_costs_a_token_only_when_embedded(vocabulary):
    assert vocabulary.count("a\n") == 1
    assert vocabulary.count_embedded("a\n") == 2


def test_plain_text_is_counted_without_ctok_once_its_tables_are_kept(version, monkeypatch):
    ClaudeEncoder(version).count_embedded("one → two")
    text = "fresh_words(1234):\n    pass → on it's\n"
    around = ctok.token_count(">a</", version) - 1
    expected = ctok.token_count(f">{text}</", version) - around
    monkeypatch.delattr("ctxscope.tokens.tokenizers.ctok_model.token_count")
    monkeypatch.delattr(ctok, "pieces")
    assert ClaudeEncoder(version).count_embedded(text) == expected


def test_a_stored_model_counts_as_ctok_does_and_is_not_built_again(version, monkeypatch):
    from ctxscope.tokens.tokenizers import ctok_model

    texts = awkward_texts(4, 300)
    expected = [ctok.token_count(text, version) for text in texts]
    ctok_model._model.cache_clear()
    ctok_model.token_count("a", version)
    ctok_model._model.cache_clear()
    monkeypatch.delattr(ctok.main, "_model")
    assert [ctok_model.token_count(text, version) for text in texts] == expected
