import pytest

from tests.support.documents import busy_log
from tests.support.running import run


@pytest.fixture
def log(tmp_path):
    return busy_log().write(tmp_path / "s.jsonl")


def test_each_turn_has_its_figures_prompt_and_action(log):
    first, second, third, _ = run("turns", log, "--json").json["turns"]
    assert first["prompt"] == "Fix the totals. Never touch the lock file."
    assert first["action"] == "Read a.sql, Bash ls"
    assert (second["parent"], second["reported"], second["cache_read"]) == (1, 1_400, 1_000)
    assert second["cost"] == pytest.approx((400 * 3 + 1_000 * 0.3 + 10 * 15) / 1e6)
    assert third["compacted"]
    assert "counted" not in third


def test_count_agrees_with_show(log):
    turns = run("turns", log, "--count", "--json").json["turns"]
    shown = [run("show", f"{log}@{turn['turn']}", "--json").json["counted"] for turn in turns]
    assert [turn["counted"] for turn in turns] == shown


def test_grep_finds_a_turn_by_prompt_or_action_in_any_case(log):
    for text, expected in (("THE  taxes", [4]), ("b.py", [2]), ("absent", [])):
        found = run("turns", log, "--grep", text, "--json").json["turns"]
        assert [turn["turn"] for turn in found] == expected


def test_price_can_be_overridden(log):
    first = run("turns", log, "--price", "input=10,output=0", "--json").json["turns"][0]
    assert first["cost"] == pytest.approx(0.01)
    assert [run("turns", log, "--price", bad).code for bad in ("in=1", "input", "input=-1")] == [
        2
    ] * 3


def test_text_marks_the_compaction_and_sums_up(log):
    out = run("turns", log).out
    assert out.index("Read b.py") < out.index("── the agent compacted") < out.index("Fixed.")
    assert "has 4 turns, and was compacted once. The context was largest on turn 2" in out


def test_the_turn_that_a_reference_names_is_marked():
    lines = run("turns", "demo@12").out.splitlines()
    marked = [at for at, line in enumerate(lines) if "you asked for turn 12" in line]
    assert [lines[at + 1].split()[0] for at in marked] == ["12"]
    assert "you asked for" not in run("turns", "demo").out


def test_a_cache_miss_leads_to_its_diff_unless_a_compaction_caused_it(log):
    assert "Turn 24 missed the prompt cache. See what changed: ctxscope diff demo@24" in (
        run("turns", "demo").prose
    )
    assert "missed" not in run("turns", log).out
