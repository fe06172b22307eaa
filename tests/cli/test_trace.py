from tests.support.documents import chat, say
from tests.support.running import run


def test_a_lost_rule_has_its_events():
    events = run("trace", "DON’T touch  them", "demo", "--json").json["events"]
    assert [(event["turn"], event["event"]) for event in events] == [(1, "entered"), (18, "lost")]


def test_a_reference_alone_lists_directives_under_the_same_keys():
    listed = run("trace", "demo", "--json").json
    assert listed.keys() == run("trace", "migration", "demo", "--json").json.keys()
    assert listed["turns"] == listed["events"] == listed["nearest"] == []
    assert listed["directives"][0]["state"] == "lost"


def test_misremembered_words_get_the_nearest_sentence():
    ran = run("trace", "do not touch migrations", "demo")
    assert ran.code == 0
    assert "It was never in the context" in ran.out
    assert "I run the database migrations" in ran.out


def test_a_partial_log_does_not_say_never(tmp_path):
    log = chat("hello").write(tmp_path / "s.jsonl")
    assert "not in the part of the context that the log holds" in run("trace", "zebra", log).out


def test_a_file_has_its_lines_and_runs_of_turns_are_folded():
    out = run("trace", "db/schema.sql", "demo").out
    assert "the agent had lines 1-" in out
    assert "18-42" in out
    assert run("trace", "db/schema.sql", "demo", "--all").out.count("(gone)") == 25


def test_an_unknown_flag_is_not_traced():
    assert "No such option" in run("trace", "--jsno", "demo").err


def test_a_sentence_that_only_a_summary_quotes_is_said_to_be_there(tmp_path):
    log = chat("Keep the old port.")
    log.compaction("The user said: Keep the old port.")
    say(log, "Go on.")
    path = log.write(tmp_path / "s.jsonl")
    assert "A compaction's summary now quotes it" in run("trace", "the old port", path).out
    assert "summary" not in run("trace", "the old port", f"{path}@1").out
