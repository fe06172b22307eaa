"""What ctxscope reads from a Copilot CLI log."""

import json

import pytest

from ctxscope.agents.copilot.agent import COPILOT
from ctxscope.agents.copilot.compaction import kept_prompts
from ctxscope.model.enums import Action, Missing
from ctxscope.model.session import no_progress
from tests.agents.copilot.logs import CWD, SESSION, TOOL_TOKENS, Events, busy, call, tagged
from tests.support.repositories import committed
from tests.support.running import run


def opened(path):
    return COPILOT.logs.open(path, no_progress)


def parts(ref, *kinds):
    found = run("show", ref, "--json").json["parts"]
    return [part for part in found if not kinds or part["kind"] in kinds]


def contents(path, turn=-1):
    log = opened(path)
    messages = log.request(log.turns[turn].turn)["messages"][1:]
    return [(m["content"] or "").rpartition("</current_datetime>\n\n")[2] for m in messages]


def test_a_session_is_found_under_the_clients_own_variable(tmp_path):
    log = busy().write(tmp_path)
    log.with_name("workspace.yaml").write_text("name: 'Fix: the cart'\n")
    env = {"COPILOT_HOME": str(tmp_path / ".copilot")}
    (session,) = run("sessions", "--all", "--json", env=env).json["sessions"]
    assert (session["id"], session["title"]) == (SESSION, "Fix: the cart")
    assert COPILOT.logs.directory_of(log) == CWD


@pytest.mark.parametrize("model", ["claude-sonnet-4.5", "anthropic/claude-sonnet-4.5"])
def test_the_input_includes_the_cache_and_is_priced(home, model):
    usage = {"inputTokens": 10_000, "cacheReadTokens": 9_000, "cacheWriteTokens": 900}
    log = Events(model=model).exchange("Go.", usage=usage).write(home)
    (turn,) = run("turns", log, "--json").json["turns"]
    assert (turn["reported"], turn["cache_read"], turn["cache_write"]) == (10_000, 9_000, 900)
    assert turn["cost"] == pytest.approx((100 * 3 + 9_000 * 0.3 + 900 * 3.75 + 10 * 15) / 1e6)


def test_the_tools_are_unseen_and_named_at_their_logged_size(home):
    log = Events().exchange("Go.").write(home)
    tools, _ = parts(log, "unseen")
    assert (tools["label"].partition(",")[0], tools["tokens"]) == (
        "Definitions of 12 tools",
        TOOL_TOKENS,
    )
    shown = run("show", log, "--json").json
    assert (shown["window"], shown["threshold"]) == (100_000, 80_000)


def test_results_are_sent_in_the_order_of_their_calls(home):
    log = Events().prompt("Go.").reply("", call("a", "bash"), call("b", "bash"))
    log.result("b", "second").result("a", "first").reply()
    assert contents(log.write(home)) == ["Go.", "", "first", "second"]


def test_a_file_on_demand_has_only_its_path_and_leaves_at_a_resume(home, tmp_path):
    root = committed(tmp_path / "shop", {"src/AGENTS.md": "Use cents.\n"})
    log = Events(root).prompt("Go.").read(f"{root}/src/a.py", "a", "src/AGENTS.md").reply()
    path = log.resume().exchange("Go on.").write(home)
    assert [part["path"] for part in parts(f"{path}@2", "rules")] == ["src/AGENTS.md"]
    assert "Use cents" not in run("cat", f"{path}@2").out
    assert parts(f"{path}@3", "rules") == []
    assert "src/AGENTS.md (text not logged)" in run("diff", path).prose
    events = run("trace", "src/AGENTS.md", path, "--json").json["events"]
    assert [(event["turn"], event["event"]) for event in events] == [(2, "entered"), (3, "lost")]
    for command in ("show", "compaction"):
        assert "the resume after turn 2 dropped src/AGENTS.md" in run(command, path).err


def test_a_resume_keeps_only_the_thinking_that_is_sealed(home):
    log = Events().exchange("One.", reasoningText="open")
    log.exchange("Two.", reasoningText="sealed", reasoningOpaque="c2VhbA==")
    log = opened(log.exchange("Three.").resume().exchange("Four.").write(home))
    thoughts = [[m.get("reasoning_content") for m in log.request(t)["messages"]] for t in (3, 4)]
    assert [list(filter(None, each)) for each in thoughts] == [["open", "sealed"], ["sealed"]]


@pytest.mark.parametrize(
    ("on_disk", "paths"),
    [
        ({"AGENTS.md": "One.", "CLAUDE.md": "Two."}, ["AGENTS.md", "CLAUDE.md"]),
        ({"AGENTS.md": "Edited.", "CLAUDE.md": "Two."}, ["AGENTS.md", "CLAUDE.md"]),
        ({"AGENTS.md": "Edited.", "CLAUDE.md": "Two.", "GEMINI.md": "New."}, [None, "CLAUDE.md"]),
        ({"README.md": ""}, [None, None]),
    ],
)
def test_an_unnamed_file_is_matched_against_the_disk(home, tmp_path, on_disk, paths):
    root = committed(tmp_path / "shop", on_disk)
    log = Events(root, tagged("One.", "Two.")).exchange("Go.").write(home)
    assert [part["path"] for part in parts(log, "instructions")] == paths


def test_an_import_is_named_without_the_disk(home):
    tag = "imported_custom_instruction"
    text = f'See @a.md\n\n<{tag} source="{CWD}/a.md">\nA.\n</{tag}>'
    log = Events(instructions=f"{tagged(text)}\n\nA bare file.\n").exchange("Go.").write(home)
    assert [part["path"] for part in parts(log, "instructions")] == [None, "a.md", None]


def test_a_background_compaction_keeps_what_came_after_its_start(home):
    log = Events().prompt("Never push.").use("bash", "old").start_compaction("threshold")
    path = log.use("bash", "new").end_compaction("threshold").reply().write(home)
    assert [turn.compacted for turn in opened(path).turns] == [False, False, True]
    assert "old" in contents(path, 1)
    summary, *tail = contents(path)
    assert ("<user_message>\nNever push.\n" in summary, tail) == (True, ["", "new"])
    (prompt,) = run("prompts", path, "--json").json["prompts"]
    assert prompt["state"] == "present"


def test_a_skill_of_the_same_prompt_is_kept_only_after_a_resume(home):
    log = Events().prompt("Go.").skill("release", "Tag it.").start_compaction("threshold")
    path = log.end_compaction("threshold").reply().resume().exchange("Go on.").write(home)
    assert ["Tag it." in contents(path, turn)[0] for turn in (1, 2)] == [False, True]


def test_a_failed_compaction_changes_nothing(home):
    log = Events().exchange("One.").start_compaction()
    log.add("session.compaction_complete", success=False).exchange("Two.")
    assert contents(log.write(home)) == ["One.", "Done.", "Two."]


def test_a_summary_is_billed_once_even_if_no_request_follows(home):
    log = Events().exchange("One.").compact()
    pending = opened(log.write(home))
    assert pending.ends_on_compaction
    assert [usage.input for usage in pending.usage(1)] == [5_000, 4_100]
    followed = opened(log.exchange("Two.").write(home))
    assert [len(followed.usage(turn)) for turn in (1, 2)] == [1, 2]


@pytest.mark.parametrize(
    ("lengths", "kept"),
    [
        ([20_000, 10_000], [20_000, 10_000]),
        ([40_000], [30_000]),
        ([20_000, 40_000], [5_999, 24_001]),
        ([50, 20_000, 9_000, 5_000], [50, None, 9_000, 5_000]),
    ],
)
def test_long_prompts_are_cut_or_left_out(lengths, kept):
    assert [text and len(text) for text in kept_prompts(["x" * n for n in lengths])] == kept


def test_truncation_takes_old_replies_first_and_a_resume_undoes_it(home):
    log = Events().exchange("One.").prompt("Two.").use("bash", "result")
    log.add("session.truncation", messagesRemovedDuringTruncation=1).reply()
    path = log.resume().exchange("Three.").write(home)
    assert contents(path, 2) == ["One.", "Two.", "", "result"]
    assert contents(path)[:3] == ["One.", "Done.", "Two."]


def test_a_subagent_is_a_session_of_its_own_and_joins_the_bill(home):
    path = Events().prompt("Go.").subagent("scout", "Find the tests.").reply().write(home)
    (subagent,) = opened(path).subagents()
    assert (subagent.type, subagent.task) == ("explore", "Find the tests.")
    assert len(opened(path).turns) == 2
    assert run("prompts", subagent.ref, "--json").json["prompts"] == []
    assert subagent.open().activity(1).prompt == "Find the tests."
    assert "3 requests" in run("cost", path).prose


def test_a_fork_is_not_billed_for_the_history_that_it_copied(home):
    log = Events().prompt("One.").subagent("scout", "Look.").reply().compact()
    log.add("session.info", infoType="fork")
    assert len(opened(log.write(home)).turns) == 2
    log.session = log.records[0]["data"]["sessionId"] = "the-fork"
    path = log.resume().exchange("Two.").write(home)
    fork = opened(path)
    assert (len(fork.turns), len(fork.usage(1)), fork.subagents()) == (1, 1, [])
    assert "One." in contents(path)[0]


def test_only_what_the_user_wrote_is_typed(home):
    log = (
        Events()
        .prompt("Fix it.", "Fix it.\n\n<system_reminder>\nNote.\n</system_reminder>")
        .reply()
    )
    log.prompt("Keep going.", isAutopilotContinuation=True).reply()
    log.add("skill.invoked", name="ship", content="Tag it.", trigger="user-invoked")
    log.prompt("/ship v2", "Invoked.\nTag it.\nARGUMENTS: v2\n").reply().prompt("Unsent.")
    path = log.write(home)
    prompts = run("prompts", path, "--json").json["prompts"]
    assert [prompt["text"] for prompt in prompts] == ["Fix it.", "v2", "Unsent."]
    assert [part["label"] for part in parts(path, "skills")] == ["Skill: ship"]


def test_calls_say_what_they_do(home):
    patch = {"toolCallId": "c", "name": "apply_patch", "arguments": "*** Update File: src/b.py\n"}
    calls = (
        call("a", "view", path=f"{CWD}/a.py", view_range=[3, 4]),
        call("b", "bash", command="pytest"),
        patch,
        call("d", "db-query") | {"mcpServerName": "db"},
    )
    log = opened(Events().prompt("Go.").reply("", *calls).result("a", "x\ny").write(home))
    assert [(c.action, c.path, c.command_line, c.server) for c in log.activity(1).calls] == [
        (Action.READ, "a.py", "", None),
        (Action.RUN, None, "pytest", None),
        (Action.EDIT, "src/b.py", "", None),
        (Action.OTHER, None, "", "db"),
    ]
    assert log.reply_and_results(1)[-1].segments[0].call.lines == (3, 4)


def test_to_dos_are_read_from_the_models_sql(home):
    rows = "('a', 'Fix it; (soon)'), ('b', 'Test the user''s cart')"
    log = Events().prompt("Go.").use("sql", query=f"INSERT INTO todos (id, title) VALUES {rows}")
    log.use("sql", query="UPDATE todos SET status = 'done' WHERE id = 'a'; SELECT 'b'").reply()
    handoff = run("handoff", log.write(home)).out
    assert ("[ ] Test the user's cart" in handoff, "[ ] Fix it" in handoff) == (True, False)


def test_an_older_log_has_a_turn_for_each_reply_and_no_usage(home):
    events = Events().exchange("One.").exchange("Two.")
    unlogged = ("session.usage_record", "system.message")
    events.records = [event for event in events.records if event["type"] not in unlogged]
    log = opened(events.write(home))
    assert [(turn.model, turn.reported) for turn in log.turns] == [("gpt-4.1", None)] * 2
    assert Missing.SYSTEM_PROMPT in log.missing(1)


def test_an_older_log_lies_in_no_folder_and_names_its_model_with_a_result(home):
    events = Events(model=None).prompt("Go.")
    events.add("assistant.message", toolRequests=[call("a", "bash")])
    events.add("tool.execution_complete", toolCallId="a", model="gpt-4.1")
    path = events.add("assistant.message", content="Done.").write(home)
    path.rename(path.parent.with_suffix(".jsonl"))
    turns = run("turns", SESSION[:8], "--json").json["turns"]
    assert [turn["model"] for turn in turns] == ["gpt-4.1"] * 2


def test_steps_hold_each_message_once_however_often_the_session_resumes(home):
    events = Events()
    for number in range(50):
        events.exchange(f"Prompt {number}").resume()
    log = opened(events.write(home))
    assert sum(len(log.step(turn.turn).messages) for turn in log.turns) == 99


def test_a_bom_crlf_an_unknown_event_and_half_a_line_are_read(home):
    path = Events().add("session.novelty").exchange("Go.").write(home)
    half = json.dumps(Events().records[0])[:30].encode()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + half)
    ran = run("show", path)
    assert (ran.code, "session.novelty (1)" in ran.err, "half written" in ran.err) == (
        0,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("'Fix: it''s slow'", "Fix: it's slow"),
        (r'"Fix: the \"cart\""', 'Fix: the "cart"'),
        ("Fix it's ''speed''", "Fix it's ''speed''"),
    ],
)
def test_a_title_loses_the_escapes_of_its_yaml(tmp_path, written, title):
    log = busy().write(tmp_path)
    log.with_name("workspace.yaml").write_text(f"name: {written}\n")
    assert opened(log).info().title == title
