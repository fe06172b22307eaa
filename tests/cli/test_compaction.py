import shlex

from tests.support.documents import chat, say
from tests.support.running import run


def test_the_report_begins_with_what_was_lost():
    out = run("compaction", "demo").out
    wanted = ("don't touch them", "nearest in", "Compacted at turn 18", "db/schema.sql", "at risk")
    places = [out.index(each) for each in (*wanted, "CLAUDE.md", "old tool results")]
    assert places == sorted(places)


def test_a_pinned_sentence_is_at_risk(tmp_path):
    log = chat("the sky is green here").write(tmp_path / "s.jsonl")
    assert "Next compaction: 1 message at risk" in run("compaction", log).out
    assert "1 rule and 1 message at risk" in run("compaction", log, "--pin", "sky is green").out


def test_before_a_second_compaction_it_warns_of_what_only_the_summary_holds(tmp_path):
    log = chat("The staging port is 8443.")
    log.compaction("The user said “The staging port is 8443”.")
    say(log, "go on")
    prose = run("compaction", log.write(tmp_path / "s.jsonl")).prose
    assert "1 of your messages now lives only in the summary" in prose
    assert "✗" not in prose


def test_lost_messages_are_ranked_and_raise_no_alarm(tmp_path):
    log = chat("The report is too slow to open.", "keep your replies short", "yes")
    log.compaction("Work goes on.")
    say(log, "go on")
    (past,) = run("compaction", log.write(tmp_path / "s.jsonl"), "--json").json["past"]
    assert ([prompt["turn"] for prompt in past["dropped_prompts"]], past["lost"]) == ([2, 1, 3], [])


def test_the_expected_range_holds_the_estimate_and_the_sessions_own_compactions():
    shown = run("compaction", "demo", "--json").json
    low, high = shown["expected_range"]
    assert all(low <= size <= high for size in (shown["expected"], 36_600, 29_344))


def test_only_the_latest_compactions_are_listed_until_all_is_given(tmp_path):
    log = chat("hello")
    for number in range(5):
        log.compaction(f"Summary {number}.")
        say(log, "go on")
    path = log.write(tmp_path / "s.jsonl")
    assert run("compaction", path).out.count("Compacted at") == 2
    assert run("compaction", path, "--all").out.count("Compacted at") == 5


def test_hints_lead_from_show_to_the_lost_rule():
    out = run("show", "demo").out
    for _ in range(2):
        out = run(*shlex.split(out.splitlines()[-1])[1:]).out
    assert "It was lost at turn 18, when the agent compacted" in out
    assert "ctxscope compaction" not in run("show", "demo@17").out


def test_headroom_is_what_is_left_below_the_threshold():
    shown = run("compaction", "demo", "--json").json
    assert shown["headroom"] == shown["threshold"] - shown["total"]
