import json

from fixtures.claude_log import ClaudeLog, usage, wrapped
from tests.support.documents import busy_log, load, only, texts
from tests.support.running import run


def request(log, folder, turn):
    return run("cat", f"{log.write(folder / 's.jsonl')}@{turn}", "--format", "request").json


def test_folded_dialect_puts_a_rule_inside_the_last_parallel_result(tmp_path):
    results = request(busy_log(), tmp_path, 2)["messages"][-1]["content"]
    rule = wrapped("Contents of /home/dev/project/.claude/rules/sql.md:\n\nAlways name columns.\n")
    assert [block["content"] for block in results] == [
        "1\tSELECT 1;\n2\t",
        f"a.sql\nb.py\n\n{rule}",
    ]


def test_system_role_dialect_sends_notices_after_the_prompt(tmp_path):
    user, system = request(busy_log(model="claude-opus-5-5"), tmp_path, 1)["messages"]
    assert user["content"][-1]["text"].startswith("Fix the totals.")
    assert system["role"] == "system"
    assert system["content"].startswith("The following skills")


def test_compaction_keeps_the_last_round_and_drops_the_rest(tmp_path):
    session = load(busy_log(), tmp_path)
    document = session.document(3)
    assert [(t.parent, t.compacted) for t in session.turns][2] == (2, True)
    assert [part.path for part in document.parts if part.kind == "files"] == ["b.py", "a.sql"]
    assert not texts(document, "rules")
    assert not texts(document, "prompt")


def test_copied_history_of_a_fork_is_context_but_no_turn(tmp_path):
    log = ClaudeLog()
    log.prompt("one")
    log.reply("1", usage=usage(900), requestSessionId="the-original")
    log.prompt("two")
    log.reply("2", usage=usage(950))
    session = load(log, tmp_path)
    assert [(turn.turn, turn.parent, turn.reported) for turn in session.turns] == [(1, None, 950)]
    assert texts(session.document(), "history") == ["one", "1"]


def test_thinking_only_reply_is_not_sent_again(tmp_path):
    log = ClaudeLog()
    log.prompt("one")
    log.reply(thinking="hmm", usage=usage(900))
    log.prompt("two")
    log.reply("2", usage=usage(905))
    assert [p.text for p in load(log, tmp_path).document().parts if p.text] == ["one\n", "two"]


def test_old_clients_lose_thinking_at_the_next_prompt_and_new_ones_keep_it(tmp_path):
    for version, kept in (("2.0.24", False), ("2.0.37", True)):
        log = ClaudeLog(version=version, model="claude-sonnet-4-5-20250929")
        log.prompt("one")
        log.call("Bash", {"command": "ls"}, "a", thinking="hmm", usage=usage(900))
        log.reply("1", usage=usage(1_000))
        log.prompt("two")
        log.reply("2", usage=usage(1_010))
        session = load(log, tmp_path)
        assert "hmm" in texts(session.document(2), "history")
        assert ("hmm" in texts(session.document(3), "history")) is kept
        assert only(session.document(3), kind="tool_output").entered == 2


def test_damaged_record_costs_only_itself(tmp_path):
    log = ClaudeLog()
    for word in ("one", "two", "three"):
        log.prompt(word)
        log.reply(word.upper(), usage=usage(900))
    path = log.write(tmp_path / "s.jsonl")
    path.write_text(path.read_text().replace('"content":"two"', '"content":two'))
    shown = run("show", path, "--json", "--text").json
    assert [p["text"] for p in shown["parts"] if p["text"]] == ["one", "ONE", "TWO", "three"]
    assert "skipped line 3: not valid JSON" in shown["warnings"][0]
    assert "before turn 2 is missing" in shown["warnings"][1]


def subagent(**common):
    log = ClaudeLog(isSidechain=True, agentId="a1", **common)
    log.prompt("Count the tables.")
    log.reply("Nine.", usage=usage(700))
    return log


def opened_subagent(path):
    (listed,) = run("turns", path, "--json").json["subagents"]
    shown = run("show", listed["ref"], "--json").json
    assert (shown["turns"], shown["reported"]) == (1, 700)
    assert [part["origin"] for part in shown["parts"] if part["kind"] == "prompt"] == ["model"]
    return listed["label"]


def test_inline_subagent_is_a_session_of_its_own(tmp_path):
    log = busy_log()
    log.records[6:6] = subagent().records
    path = log.write(tmp_path / "s.jsonl")
    assert len(run("turns", path, "--json").json["turns"]) == 4
    assert opened_subagent(path) == "Count the tables."


def test_sibling_subagent_belongs_to_the_session_it_names(tmp_path):
    subagent().write(tmp_path / "agent-a1.jsonl")
    subagent(session_id="another").write(tmp_path / "agent-b2.jsonl")
    assert opened_subagent(busy_log().write(tmp_path / "s.jsonl")) == "Count the tables."


def test_nested_subagent_is_named_by_its_description_and_a_summariser_is_none(tmp_path):
    folder = tmp_path / "s" / "subagents"
    subagent().write(folder / "agent-a1.jsonl")
    subagent().write(folder / "agent-acompact-1.jsonl")
    (folder / "agent-a1.meta.json").write_text(
        json.dumps({"agentType": "Plan", "description": "db"})
    )
    assert opened_subagent(busy_log().write(tmp_path / "s.jsonl")) == "Plan: db"
