"""History that one log copied from another is shown in both, and billed once."""

import copy

import pytest

import ctxscope
from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import chat, say
from tests.support.running import run

OTHER = "0f0f0f0f-0000-4000-8000-000000000002"


def fork_of(parent, records, **options):
    fork = ClaudeLog(start=parent.now, **{"session_id": OTHER, **options})
    fork.records = [
        record | fork.common | {"sessionId": fork.session_id} for record in copy.deepcopy(records)
    ]
    fork.leaf = parent.leaf
    return fork


def turn_counts():
    listed = run("sessions", "--all", "--json").json["sessions"]
    return {session["id"]: session["turns"] for session in listed}


@pytest.mark.parametrize("parent_goes_on", [False, True])
def test_a_fork_with_no_marker_repeats_no_turn(home, parent_goes_on):
    parent = chat("one", "two")
    fork = fork_of(parent, parent.records)
    say(fork, "three")
    if parent_goes_on:
        parent.wait(600)
        say(parent, "four")
    parent.install(home)
    last = ctxscope.load(fork.install(home)).document()
    assert sum(turn_counts().values()) == 3 + parent_goes_on
    assert [part.text for part in last.parts if part.typed] == ["one", "two", "three"]


def test_a_fork_that_starts_at_a_compaction_repeats_no_turn(home):
    parent = chat("one")
    start = len(parent.records)
    parent.compaction("So far.")
    say(parent, "two")
    fork = fork_of(parent, parent.records[start:])
    say(fork, "three")
    parent.install(home), fork.install(home)
    assert turn_counts() == {parent.session_id: 2, OTHER: 1}


def test_a_side_question_repeats_no_turn(home):
    parent = chat("one", "two")
    aside = fork_of(
        parent, parent.records, session_id=parent.session_id, isSidechain=True, agentId="aside"
    )
    say(aside, "By the way?")
    log = parent.install(home)
    file = aside.write(log.with_suffix("") / "subagents/agent-aside_question-1.jsonl")
    assert [child["turns"] for child in run("turns", log, "--json").json["subagents"]] == [1]
    assert len(ctxscope.load(file).turns) == 1


@pytest.mark.parametrize("has_parent", [True, False])
def test_a_fork_subagent_is_sent_the_history_that_it_refers_to(home, has_parent):
    parent = chat("Never edit the vendor folder.")
    fork = ClaudeLog(isSidechain=True, agentId="a1")
    reference = {"parentSessionId": parent.session_id, "parentLastUuid": parent.leaf}
    fork.raw({"type": "fork-context-ref", **reference})
    fork.prompt("Look around.")
    fork.reply("Done.", usage=usage(6_000))
    say(parent, "This came later.")
    log = parent.install(home)
    file = fork.write(log.with_suffix("") / "subagents/agent-a1.jsonl")
    if not has_parent:
        log.unlink()
    session = ctxscope.load(file)
    document = session.document()
    inherited = ["Never edit the vendor folder."] if has_parent else []
    sent = [part.text for part in document.parts if part.role == "user" and part.text]
    assert sent == [*inherited, "Look around."]
    assert (len(session.turns), bool(document.warnings and "forked" in document.warnings[0])) == (
        1,
        not has_parent,
    )
