"""A session's cost includes its subagents, and names what it leaves out."""

import pytest

from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import chat, say
from tests.support.running import run

TURN = (5_000 * 3 + 10 * 15) / 1e6


@pytest.fixture
def log(home):
    """One subagent has a file and progress records, and the other has only the records."""
    main = chat("Delegate it.")
    filed = chat("Review it.", "Again.", isSidechain=True, agentId="a1")
    unfiled = ClaudeLog(isSidechain=True, agentId="a2")
    unfiled.prompt("Search it.")
    unfiled.call("Grep", {"pattern": "x"}, "none", usage=usage(5_000))
    for id_, child in (("a1", filed), ("a2", unfiled)):
        for record in child.records * 2:
            data = {
                "type": "agent_progress",
                "agentId": id_,
                "prompt": "Search it.",
                "message": record,
            }
            main.record("progress", data=data)
    path = main.install(home)
    filed.write(path.with_suffix("") / "subagents/agent-a1.jsonl")
    return path


def test_each_subagent_counts_once_with_its_own_figures(log):
    listed = run("turns", log, "--json").json
    figures = [(child["turns"], child["peak"], child["cost"]) for child in listed["subagents"]]
    assert figures == [(1, 5_000, pytest.approx(TURN)), (2, 5_000, pytest.approx(2 * TURN))]
    (session,) = run("sessions", "--all", "--json").json["sessions"]
    assert session["total_cost"] == listed["total_cost"] == pytest.approx(4 * TURN)
    assert session["cost"] == pytest.approx(TURN)
    assert (
        "cost $0.061 at API prices, of which its subagents cost $0.045" in run("turns", log).prose
    )


def test_a_subagent_that_has_only_progress_records_opens(log):
    shown = run("show", f"{log}#a2", "--json").json
    assert (shown["total"], shown["fidelity"]) == (5_000, "partial")


@pytest.mark.parametrize(("line", "turns"), [("", 1), ("subagents = true", 4)])
def test_a_cost_budget_includes_subagents_only_if_it_says_so(log, tmp_path, line, turns):
    (tmp_path / "ctxscope.toml").write_text(f'[[budget]]\nmeasure = "cost"\nmax = 1\n{line}\n')
    (budget,) = run("check", log, "--json", cwd=tmp_path).json["budgets"]
    assert budget["actual"] == pytest.approx(turns * TURN)


def test_unpriced_turns_are_named(home):
    log = chat("one")
    log.model = "house-coder"
    say(log, "two")
    for command in (("turns", log.install(home)), ("sessions", "--all")):
        assert "costs leave out 1 turn of house-coder" in run(*command).err
