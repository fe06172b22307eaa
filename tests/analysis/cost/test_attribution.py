import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxscope.analysis.cost.groupings import GroupKey
from ctxscope.analysis.cost.what_if import Change, Lever
from fixtures.claude_log import ClaudeLog, usage
from tests.agents.codex.logs import Rollout
from tests.analysis.cost.logs import HEAD, OUTPUT, READ, WRITE, BilledLog, bill_of, code, costs
from tests.support.documents import only, open_session
from tests.support.running import run

NEVER_FIRING = [
    Change(Lever.COMPACT_AT, 10**9),
    Change(Lever.CAP_OUTPUT, 10**9),
    Change(Lever.WITHOUT, name="no-such-file"),
]


def play(steps):
    log = BilledLog()
    log.answer()
    start = log.leaf
    odd_steps = {
        "rewind": lambda: log.rewind(start),
        "no usage": lambda: log.read("b.py", code(30)),
        "undercounted": lambda: log.read("c.py", code(30), usage=usage(3)),
        "other model": lambda: setattr(log, "model", "claude-opus-4-6"),
        "unpriced model": lambda: setattr(log, "model", "house-model"),
    }
    for step in steps:
        (odd_steps.get(step) or getattr(log, step))()
    log.answer()
    return log


STEPS = st.sampled_from(
    [
        *("look", "run", "answer", "pause", "compact", "rewind"),
        *("no usage", "undercounted", "other model", "unpriced model"),
    ]
)


@settings(max_examples=40)
@given(st.lists(STEPS, max_size=12))
def test_every_grouping_adds_up_to_what_the_turns_cost(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("cost")
    log = play(steps)
    bill = bill_of(log, folder)
    turns = open_session(log, folder).turns
    assert bill.total == pytest.approx(sum(turn.cost or 0 for turn in turns))
    for by in GroupKey:
        rows = bill.groupings.rows(by)
        assert sum(row.cost for row in rows) == pytest.approx(bill.total), by
        assert sum(row.tokens for row in rows) == pytest.approx(sum(bill.tokens)), by
        assert all(row.cost > -1e-12 for row in rows), by
    for change in NEVER_FIRING:
        assert bill.saving(change)[1:] == (0, 0, 0, 0)
    if "pause" not in steps:
        assert bill.saving(Change(Lever.FRESH_AFTER_IDLE))[1:] == (0, 0, 0, 0)


def test_a_result_pays_one_write_and_then_a_read_for_each_later_request(tmp_path):
    log = BilledLog()
    log.look("a.py")
    for _ in range(4):
        log.answer()
    tokens = only(open_session(log, tmp_path).document(), kind="files").tokens
    kinds = costs(bill_of(log, tmp_path), GroupKey.KIND)
    assert kinds["files"] == pytest.approx(tokens * (WRITE + 3 * READ))
    assert kinds["output"] == pytest.approx(5 * 100 * OUTPUT)
    assert "cache_misses" not in kinds


def test_a_result_stops_paying_when_it_is_compacted_away(tmp_path):
    log = BilledLog()
    log.look("a.py")
    log.answer()
    tokens = only(open_session(log, tmp_path).document(), kind="files").tokens
    log.compact()
    for _ in range(3):
        log.answer()
    assert costs(bill_of(log, tmp_path), GroupKey.KIND)["files"] == pytest.approx(tokens * WRITE)


def test_a_miss_is_a_row_of_its_own_and_has_a_cause(tmp_path):
    log = BilledLog()
    log.answer()
    log.pause()
    log.answer()
    bill = bill_of(log, tmp_path)
    assert costs(bill, GroupKey.KIND)["cache_misses"] == pytest.approx(HEAD * (WRITE - READ))
    assert [(group.reason, group.tokens) for group in bill.misses] == [("idle", HEAD)]


def test_a_prompt_has_what_was_spent_until_the_next(tmp_path):
    log = BilledLog()
    log.look()
    log.answer()
    log.answer()
    turns = open_session(log, tmp_path).turns
    assert costs(bill_of(log, tmp_path), GroupKey.PROMPT) == {
        "s@1": pytest.approx(turns[0].cost + turns[1].cost),
        "s@3": pytest.approx(turns[2].cost),
    }


def test_parts_that_count_above_the_report_are_scaled_with_a_warning(tmp_path):
    log = ClaudeLog()
    log.prompt(code(200))
    log.reply("Done.", usage=usage(100, output=0))
    found = run("cost", log.write(tmp_path / "s.jsonl"), "--json").json
    assert [(row["key"], row["tokens"]) for row in found["rows"] if row["tokens"]] == [
        ("history", 100)
    ]
    assert "scaled down" in found["warnings"][0]


def test_a_poll_belongs_to_the_command_that_it_waits_for(tmp_path):
    rollout = Rollout()
    rollout.say("user", "Run the tests.")
    rollout.run("bun run test", "Process running with session ID 41\nOutput:\n", 5_000)
    for n in range(3):
        arguments = '{"session_id": 41, "chars": ""}'
        call = {"call_id": f"poll{n}"}
        rollout.add(
            "response_item", type="function_call", name="write_stdin", arguments=arguments, **call
        )
        rollout.count(5_500 + n * 500)
        rollout.add("response_item", type="function_call_output", output="Still running.", **call)
    path = rollout.exchange("Go on.", 8_000).write(tmp_path)
    found = run("cost", path, "--by", "command", "--json").json
    assert {row["key"]: row["count"] for row in found["rows"]} == {"bun run test": 4, "(other)": 0}
    assert [(trips["action"], trips["count"]) for trips in found["round_trips"]] == [("wait", 3)]


def test_a_placeholder_for_output_stands_beside_the_total(tmp_path):
    log = ClaudeLog()
    log.prompt("Write it.")
    log.reply(code(100), usage=usage(1_000, output=1))
    log.prompt("Thanks.")
    log.reply("Fine.", usage=usage(4_000, output=3))
    found = run("cost", log.write(tmp_path / "s.jsonl"), "--json").json
    assert found["total"] == pytest.approx(5_000 * 3e-6 + 4 * OUTPUT)
    (gap,) = found["not_included"]
    assert gap["what"] == "output"
    assert 800 * OUTPUT < gap["low"] <= gap["high"] < 2_000 * OUTPUT
