import json

import pytest

from tests.support.documents import chat, say
from tests.support.repositories import write
from tests.support.running import run


def claude_code():
    (agent,) = run("doctor", "--agent", "claude-code", "--json").json["agents"]
    return agent


def test_it_names_what_it_does_not_understand_and_quotes_nothing(home):
    log = chat("The password is swordfish.", version="2.9.0", cwd="/home/dev/secret-project")
    log.raw({"type": "brand-new"})
    log.raw({"type": "my swordfish /home/dev"})
    log.compaction("So far.", pre_tokens=100_000)
    say(log, "two")
    log.install(home)
    agent = claude_code()
    assert agent["unknown_records"] == {"brand-new": 1, "(other)": 1}
    assert agent["compactions"] == [{"predicted": 167_000, "actual": 100_000}]
    assert (agent["versions"], agent["fidelity"]) == (["2.9.0"], {"partial": 2})
    assert len(agent["problems"]) == 3
    for ran in (run("doctor"), run("doctor", "--json")):
        private = ("swordfish", "secret-project", log.session_id[:8], str(home))
        assert ran.code == 0 and not any(word in ran.out + ran.err for word in private)


def test_a_machine_with_no_agent_has_no_problem():
    assert "ctxscope found no problem" in run("doctor").out


def hooks(command, matcher="compact"):
    return {"hooks": {"SessionStart": [{"matcher": matcher, "hooks": [{"command": command}]}]}}


@pytest.mark.parametrize(
    ("settings", "set_up", "fault"),
    [
        ({}, [False, False], None),
        (hooks("ctxscope hook"), [True, False], None),
        ({"enabledPlugins": {"ctxscope@ctxscope": True}}, [True, False], None),
        ({"statusLine": {"command": "ctxscope statusline"}}, [False, True], None),
        (hooks("ctxscope hook", "startup"), [True, False], "matcher"),
        (hooks("/gone/ctxscope hook"), [True, False], "PATH"),
        (hooks("ctxscope hook") | {"disableAllHooks": True}, [True, False], "disableAllHooks"),
    ],
)
def test_it_says_whether_the_hook_and_the_status_line_can_run(
    home, monkeypatch, settings, set_up, fault
):
    monkeypatch.setattr("shutil.which", lambda program: program == "ctxscope")
    write(home, {".claude/settings.json": json.dumps(settings)})
    agent = claude_code()
    assert [found["set_up"] for found in agent["integrations"]] == set_up
    assert [fault in problem for problem in agent["problems"]] == ([True] if fault else [])


def test_it_counts_the_hooks_logged_failures(home):
    log = chat("one")
    log.attachment({"type": "hook_non_blocking_error", "command": "ctxscope hook"})
    log.install(home)
    assert claude_code()["problems"] == ["The logs show that the hook failed once."]
