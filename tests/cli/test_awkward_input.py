import pytest

from ctxscope.agents.claude_code.planning import markdown_syntax
from ctxscope.analysis import directives
from ctxscope.analysis.directives.clauses import parse_clauses
from ctxscope.workspace import globs
from tests.support.running import run


def test_a_slip_in_a_request_file_is_named_by_line(tmp_path):
    (file := tmp_path / "r.json").write_text('{\n "model": "m"\n "messages": []\n}\n')
    ran = run("show", file)
    assert ran.code == 2
    assert "line 3" in ran.err


def test_a_read_in_an_unknown_home_folder_is_refused(tmp_path):
    ran = run("show", tmp_path, "--read", "~no-such-user/a.py")
    assert ran.code == 2
    assert "no such file" in ran.err


def test_a_huge_paragraph_keeps_its_import_and_is_not_parsed_for_code_spans():
    assert markdown_syntax.imports("@a.md ` @b.md ` ") == ["a.md"]
    assert markdown_syntax.imports("@a.md ` @b.md ` " + "@" * 60_000) == ["a.md", "b.md"]


def test_a_huge_sentence_is_judged_by_its_start():
    sentence = "Never push" + ", and so on" * 10_000
    assert next(parse_clauses(sentence))[-1].end <= 20_000
    assert directives.in_file(sentence)[0].text.startswith("Never push")


def test_a_bullet_before_a_no_break_space_is_not_part_of_the_rule():
    assert [each.text for each in directives.in_file("-\xa0Never push.")] == ["Never push."]


@pytest.mark.filterwarnings("error")
def test_a_doubled_bracket_in_a_pattern_matches_without_a_python_warning():
    assert globs.Paths(["[.ts", "b.ts"]).matching(["[[a].ts", "![[b].ts"]) == set()
    assert globs.Paths(["a.ts", "b.ts"]).matching(["[[a].ts"]) == {0}


def test_an_oversize_text_is_searched_for_rules_at_its_start_only():
    text = "Never push.\n\n" + "漢" * 1_000_000 + "\n\nNever merge."
    assert [each.text for each in directives.in_file(text)] == ["Never push."]
