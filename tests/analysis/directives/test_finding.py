import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxscope.analysis.directives import (
    candidates,
    declared_rules,
    in_file,
    key_words,
    likely_rules,
    sentences,
)
from fixtures.demo.story import LOGGING_RULE, MIGRATION_RULE, TESTING_RULE


def texts(found):
    return [sentence.text for sentence in found]


@pytest.mark.parametrize("rule", [MIGRATION_RULE, LOGGING_RULE, TESTING_RULE])
def test_a_rule_comes_back_whole_from_the_middle_of_a_request(rule):
    assert texts(likely_rules(f"Add refunds. {rule} How long is the window?")) == [rule]


def test_a_run_on_or_a_long_paste_gives_nothing():
    filler = "the page is slow and the list is long and " * 8
    assert likely_rules(f"{filler}never touch the cache and {filler}") == []
    assert likely_rules("Never touch the cache.\n" + "Some line.\n" * 200) == []


@pytest.mark.parametrize(
    "rule",
    [
        "use pnpm, not npm",
        "les migrations de base de données, c'est moi qui les lance, tu n'y touches pas",
        "Never touch these files:\n- a.py\n- b.py",
        "Never touch these files:\r\n\r\n1. a.py\r\n2. b.py",
        "Never touch these files:\n```\na.py\n\nb.py\n```",
        "Never touch these files:\na.py\nb.py",
    ],
)
def test_a_hint_is_a_whole_sentence_with_what_it_introduces(rule):
    assert texts(likely_rules(f"Add refunds.\n{rule}\n\nThen tell me.")) == [rule]


@pytest.mark.parametrize(
    "text",
    ["just look, don't edit", "don't commit yet", "The button must never wrap.", "Never do this:"],
)
def test_a_passing_order_a_wish_and_half_a_rule_give_no_hint(text):
    assert likely_rules(text) == []


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("Fix it.\r\nRULE: Tabs only. Always.\r\nThanks.", ["Tabs only. Always."]),
        ("- Rule : 不要用 npm", ["不要用 npm"]),
        ("rule: leave these:\n- a\n- b\n\nGo.", ["leave these:\n- a\n- b"]),
        ("The rule: none\n```\nrule: fenced\n```\nlint:\n    rule: strict\n> rule: quoted", []),
        ("rule:", []),
    ],
)
def test_a_line_that_starts_with_rule_declares_one(text, rules):
    assert texts(declared_rules(text)) == rules


def test_a_files_recipes_and_descriptions_are_not_rules_but_its_conventions_are():
    text = (
        "# Adding a handler\n1. Create the file.\n2. Register it.\n\n"
        "# Layout\nThe server lives in `api`.\n\nRun the tests with:\n```\nmake\n```\n"
        "# Conventions\n- Full type hints on every function\n1. Keep commits small.\n"
    )
    assert texts(in_file(text)) == ["Full type hints on every function", "Keep commits small."]


def test_pasted_text_sets_no_rule():
    pasted = "```\nnever do this\n```\nWARN do not run as root\n> always use tabs\n// don't edit"
    assert likely_rules(pasted) == []


def test_an_announced_list_is_rules():
    assert texts(likely_rules("ground rules:\n- write tests first")) == ["write tests first"]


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
    "rule: ",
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
    for find in (sentences, candidates, declared_rules, likely_rules, in_file):
        for found in find(text):
            assert found.text == text[found.start : found.end]
            assert found.line == text.count("\n", 0, found.start) + 1
