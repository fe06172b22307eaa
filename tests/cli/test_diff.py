import json
import re

from fixtures.claude_log import ClaudeLog, usage
from tests.support.running import run


def reading(tmp_path, name, content):
    log = ClaudeLog()
    log.prompt("read it")
    log.read("app.py", content, usage=usage(1_000))
    log.reply("Done.", usage=usage(2_000))
    return log.write(tmp_path / name)


def test_json_compares_the_last_turn_with_its_parent():
    diff = run("diff", "demo", "--json").json
    assert diff["a"]["turn"] + 1 == diff["b"]["turn"]
    assert diff["delta"] == sum(change["delta"] for change in diff["changes"]) > 0
    assert " ".join(diff["changes"][0]) == "change kind label path delta basis patch"


def test_two_sessions_that_differ_by_a_comment_show_that_line(tmp_path):
    a = reading(tmp_path, "a.jsonl", "x = 1\ny = 2\n")
    b = reading(tmp_path, "b.jsonl", "x = 1\n# why\ny = 2\n")
    out = run("diff", a, b).out
    assert "+# why" in out
    assert "y = 2" not in out
    assert "# why" not in run("diff", a, b, "--markdown").out


def test_a_document_does_not_differ_from_itself():
    assert "There is no difference" in run("diff", "demo@3", "3").out


def test_small_changes_are_folded_until_all_is_given():
    assert re.search(r"Add --all to see \d\d smaller changes", run("diff", "demo@18").out)
    assert "--all" not in run("diff", "demo@18", "--all").out


def test_the_turn_flag_names_the_turn_of_a():
    assert run("diff", "demo", "--turn", "5", "--json").json["b"]["turn"] == 5
    assert run("diff", "demo@4", "--turn", "5").code == 2


def test_an_estimate_is_not_called_a_count_when_the_tokenizers_differ(tmp_path):
    for model in ("unheard-of", "gpt-5"):
        body = {"model": model, "messages": [{"role": "user", "content": "Hello."}]}
        (tmp_path / f"{model}.json").write_text(json.dumps(body))
    bodies = tmp_path / "unheard-of.json", tmp_path / "gpt-5.json"
    prose = run("diff", *bodies).prose
    assert "The two use different tokenizers" in prose
    assert "~ marks an estimate" in prose
    assert run("diff", *bodies, "--json").json["basis"] == "estimated"


def test_text_and_json_agree_that_a_sum_with_an_estimate_in_it_is_estimated(tmp_path):
    (tmp_path / "CLAUDE.md").write_text("Use tabs.\n")
    words = ("diff", "demo@1", tmp_path, "--model", "claude-sonnet-4-6")
    assert "Total ~+" in run(*words).prose
    diff = run(*words, "--json").json
    assert (diff["basis"], diff["b"]["total_basis"]) == ("estimated", "estimated")
    assert diff["a"]["total_basis"] == "reported"


def test_a_shared_start_that_is_not_logged_is_called_an_assumption(tmp_path):
    log = ClaudeLog()
    log.prompt("Start.")
    log.reply("Done.", usage=usage(9_000))
    log.compaction("So far.")
    log.reply("Going on.", usage=usage(9_500))
    assert "are assumed to be the same" in run("diff", log.write(tmp_path / "s.jsonl")).prose
    assert "assumed" not in run("diff", "demo@18").out
