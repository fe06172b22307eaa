"""A session is found by its identity, wherever and however often it is stored."""

import ctxscope
from fixtures.claude_log import ClaudeLog
from tests.agents.codex.logs import FIRST, Rollout
from tests.support.documents import chat, say
from tests.support.running import run


def test_of_two_copies_the_fuller_is_used(home):
    log = Rollout().exchange("one", 900).exchange("two", 950)
    log.write(home / ".codex/archived_sessions")
    Rollout().exchange("one", 900).write(home / ".codex/sessions/2026/09/14")
    assert [s["turns"] for s in run("sessions", "--all", "--json").json["sessions"]] == [2]
    assert ctxscope.load(FIRST[:8] + "-").document().total == 950


def test_a_workflows_subagent_opens_by_its_id(home):
    folder = chat("one").install(home).with_suffix("") / "subagents/workflows/wf_1"
    chat("two", isSidechain=True, agentId="a77c0ffee").write(folder / "agent-a77c0ffee.jsonl")
    assert ctxscope.load("a77c0ffee").document().parts[-1].text == "two"


def test_a_session_that_moved_belongs_to_its_new_directory(home, tmp_path):
    (old := tmp_path / "old").mkdir(), (new := tmp_path / "new").mkdir()
    log = ClaudeLog(cwd=old)
    say(log, "one")
    log.raw({"type": "relocated", "relocatedCwd": str(new)})
    log.cwd = str(new)
    say(log, "two")
    log.install(home)
    assert [s["cwd"] for s in run("sessions", "--json", cwd=new).json["sessions"]] == [str(new)]
    assert run("sessions", "--json", cwd=old).json["sessions"] == []
