import re

from tests.support.documents import chat
from tests.support.running import run


def test_a_lost_directive_comes_first_with_null_measurements():
    first = run("dilution", "demo", "--json").json["directives"][0]
    assert (first["state"], first["loss"]["turn"]) == ("lost", 18)
    measured = ("share", "depth", "tokens_since", "turns_since", "middle", "index")
    assert {first[name] for name in measured} == {None}


def test_the_index_is_marked_as_an_estimate_and_says_which_way_is_good():
    assert "index" not in run("dilution", "demo").prose
    prose = run("dilution", "demo", "--all").prose
    assert re.search(r"~0\.\d\d to ~0\.\d\d, where 0 is best", prose)
    assert not re.search(r"index 0\.", prose)
    assert "neither a probability nor a reading of this model's attention" in prose


def test_a_rule_leads_with_what_is_measured():
    measured = r"still there, ~?[\d,]+ tokens back, in the middle of the context, 1 of \d+ rules"
    assert re.search(measured, run("dilution", "demo").prose)


def test_a_repo_view_places_each_file_and_heading(tmp_path):
    (tmp_path / "CLAUDE.md").write_text(
        "# Money\nUse cents.\nNever round.\n# Layout\nIt is flat.\n"
    )
    row = r"^ +~?[\d,]+ +~?\d+ +(\d) +~?[\d,]+ +(?:in|near) the \w+ +(\S+)$"
    rows = re.findall(row, run("dilution", tmp_path).out, re.MULTILINE)
    assert rows == [("2", "CLAUDE.md"), ("2", "Money"), ("0", "Layout")]


def test_a_session_with_no_directives_says_so(tmp_path):
    log = chat("hello").write(tmp_path / "s.jsonl")
    assert "no sentence that reads as a rule" in run("dilution", log).prose
