import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxscope.analysis.directives import in_chat, in_file, key_words, retractions, sentences
from fixtures.demo.story import LOGGING_RULE, MIGRATION_RULE, TESTING_RULE


def texts(found):
    return [sentence.text for sentence in found]


@pytest.mark.parametrize("rule", [MIGRATION_RULE, LOGGING_RULE, TESTING_RULE])
def test_a_rule_comes_back_whole_from_the_middle_of_a_request(rule):
    assert texts(in_chat(f"Add refunds. {rule} How long is the window?")) == [rule]


def test_a_run_on_gives_only_the_rule():
    filler = "the page is slow and the list is long and " * 8
    assert texts(in_chat(f"{filler}never touch the cache and {filler}")) == [
        "never touch the cache"
    ]


def test_pasted_text_sets_no_rule():
    pasted = "```\nnever do this\n```\nWARN do not run as root\n> always use tabs\n// don't edit"
    assert in_chat(pasted) == []


def test_an_announced_list_is_rules():
    assert texts(in_chat("ground rules:\n- write tests first")) == ["write tests first"]


def test_a_retraction_that_sets_a_rule_is_both():
    text = "forget what I said about tabs, always use spaces"
    assert texts(in_chat(text)) == texts(retractions(text)) == [text]


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_file_gives_its_rules_with_their_lines(mark, newline):
    lines = ["---", "description: Use for tests", "---", "# Use tabs", "- Run the", "  tests."]
    found = in_file(mark + newline.join(lines))
    assert [(rule.line, rule.text.split()) for rule in found] == [(5, ["Run", "the", "tests."])]


def test_abbreviations_names_and_code_end_no_sentence():
    first = "Pin it, e.g. v1.2 in a.py or `x. Y`."
    assert texts(sentences(f"{first} Then go.")) == [first, "Then go."]


def test_key_words_agree_across_endings_and_leave_out_cues():
    assert key_words("Don’t touch the migrations") == key_words("touche pas à la migration")
    assert key_words("Never the migrations") == {"migration"}


PIECES = [
    "never ",
    "use ",
    "pas ",
    "l'",
    "é",
    ". ",
    ", ",
    "\n",
    "\r",
    "- ",
    "`",
    '"',
    "|",
    ":",
    "#",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=40).map("".join))
def test_every_result_is_word_for_word(text):
    for find in (sentences, in_chat, in_file, retractions):
        for found in find(text):
            assert found.text == text[found.start : found.end]
            assert found.line == text.count("\n", 0, found.start) + 1
