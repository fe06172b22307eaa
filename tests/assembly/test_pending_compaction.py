"""A compaction counts as soon as it is logged, for every agent."""

import pytest

from fixtures.claude_log import ClaudeLog
from tests.agents.codex.logs import Rollout
from tests.agents.gemini_cli import logs as gemini
from tests.support.documents import say
from tests.support.running import run

RULE = "Never touch the billing tables."


def claude(folder):
    log = ClaudeLog()
    log.instructions({"CLAUDE.md": "Always use tabs."})
    say(log, RULE, 20_000)
    say(log, "word " * 3_000, 24_000)
    log.compaction("The user looked at the code.", trigger="manual")
    return log.write(folder / "s.jsonl")


def codex(folder):
    log = Rollout().exchange(RULE, 20_000).exchange("word " * 3_000, 24_000)
    log.add("compacted", message="", replacement_history=[{"type": "compaction"}])
    return log.write(folder)


def gemini_cli(folder):
    first = [gemini.user("a", RULE), gemini.reply("b", "Done.", 20_000)]
    second = [gemini.user("c", "word " * 3_000), gemini.reply("d", "Done.", 24_000)]
    return gemini.write(folder, [gemini.HEADER, *first, *second, gemini.compression()])


@pytest.fixture(params=[claude, codex, gemini_cli])
def log(request, tmp_path):
    return request.param(tmp_path)


def test_what_it_dropped_is_lost_at_once(log):
    told = run("compaction", log, "--json").json
    assert [[rule["text"] for rule in past["lost"]] for past in told["past"]] == [[RULE]]
    assert 19_000 < told["total"] < 21_000 and told["total_basis"] == "estimated"
    assert run("trace", RULE, log, "--json").json["events"][-1]["event"] == "lost"
    assert run("dilution", log, "--json").json["directives"][0]["state"] == "lost"
    assert run("statusline", log).out.startswith("context ~20k")


def test_views_of_the_last_request_say_that_it_is_out_of_date(log):
    for command in ("show", "turns", "diff"):
        assert "has compacted since turn 2" in " ".join(
            run(command, log, "--json").json["warnings"]
        )
    assert len(run("turns", log, "--json").json["turns"]) == 2
    assert "more tokens fit" not in run("show", log).prose


def test_a_named_turn_is_shown_as_it_was(log):
    assert run("compaction", f"{log}@2", "--json").json["past"] == []


def test_a_present_budget_fails(log, tmp_path):
    (tmp_path / "ctxscope.toml").write_text(
        f'[[budget]]\nmeasure = "present"\ntext = "{RULE}"\n'
        '[[budget]]\nmeasure = "peak"\nmax = 30000\n'
    )
    assert [b["status"] for b in run("check", log, "--json", cwd=tmp_path).json["budgets"]] == [
        "fail",
        "pass",
    ]
