import pytest

from fixtures.claude_log import usage
from tests.support.documents import chat, say
from tests.support.running import run

TWO = "Keep the old endpoint working. The staging port is 8443."


def states(log, folder):
    listed = run("prompts", log.write(folder / "s.jsonl"), "--json").json["prompts"]
    return [(prompt["state"], prompt["left_at"]) for prompt in listed]


@pytest.mark.parametrize(
    ("typed", "summary", "state"),
    [
        (TWO, f"The user said “{TWO.upper()}”", "quoted"),
        (TWO, "1. The staging port is 8443\n2. Keep the old endpoint working", "quoted"),
        (TWO, "They said: keep the old endpoint working.", "partly"),
        (TWO, "The old endpoint must go on working.", "gone"),
        ("不要修改数据库。请用中文回答所有问题。", "用户说不要修改数据库。", "partly"),
        ("Не трогай миграции базы", "Сказано: не трогай миграции базы", "quoted"),
        ("go on", "The tests go on failing.", "gone"),
        ("go on", 'Messages: "go on".', "quoted"),
        ("1", "1. Work goes on.", "gone"),
        ("1", 'The user chose "1".', "quoted"),
    ],
)
def test_a_summary_holds_all_some_or_none_of_a_message(tmp_path, typed, summary, state):
    log = chat(typed)
    log.compaction(summary)
    say(log, "next")
    assert states(log, tmp_path) == [(state, 2), ("present", None)]


def test_a_quoted_message_is_gone_since_the_summary_that_dropped_it(tmp_path):
    log = chat(TWO)
    for summary in (TWO, TWO, "Work goes on.", "More work."):
        log.compaction(summary)
        log.reply("Working.", usage=usage(5_000))
    assert states(log, tmp_path) == [("gone", 4)]
    past = run("compaction", tmp_path / "s.jsonl", "--json").json["past"]
    assert [[p["text"] for p in each["dropped_prompts"]] for each in past] == [[], [], [TWO], []]


def test_a_hooks_text_quotes_a_message_but_a_tools_output_does_not(tmp_path):
    log = chat(TWO, "Use the second database for this.")
    log.compaction("Work goes on.")
    log.reminder("hook_success", TWO, hookName="SessionStart:compact")
    log.read("notes.md", "Use the second database for this.", usage=usage(5_000))
    log.reply("Done.", usage=usage(5_100))
    assert states(log, tmp_path) == [("quoted", 3), ("gone", 3)]


def test_the_same_words_typed_again_are_another_message(tmp_path):
    log = chat("yes", "yes")
    log.compaction("Work goes on.")
    say(log, "yes")
    assert states(log, tmp_path) == [("gone", 3), ("gone", 3), ("present", None)]


def test_a_compaction_that_no_request_has_followed_counts(tmp_path):
    log = chat(TWO)
    log.compaction("Work goes on.")
    assert states(log, tmp_path) == [("gone", 2)]


def test_a_message_that_no_request_carried_is_lost_with_its_rule(tmp_path):
    log = chat("Start.")
    log.prompt("rule: Keep the API stable.")
    log.compaction("Work goes on.")
    log.reply("Working.", usage=usage(5_000))
    assert states(log, tmp_path) == [("gone", 2), ("gone", 2)]
    (past,) = run("compaction", tmp_path / "s.jsonl", "--json").json["past"]
    assert [(r["text"], r["certainty"]) for r in past["lost"]] == [
        ("Keep the API stable.", "declared")
    ]
    assert [prompt["text"] for prompt in past["dropped_prompts"]] == ["Start."]


def test_tokens_since_is_what_follows_the_message():
    shown = run("show", "demo", "--json").json
    newest = next(part for part in shown["parts"] if part["kind"] == "prompt")
    *_, last = run("prompts", "demo", "--json").json["prompts"]
    assert last["tokens_since"] == shown["total"] - newest["start"] - newest["tokens"]


def test_a_repo_view_has_no_messages(tmp_path):
    ran = run("prompts", tmp_path)
    assert ran.code == 2 and "needs a session" in ran.err
