import pytest

import ctxscope
from tests.agents.codex.logs import FIRST, SECOND, Rollout
from tests.support.running import run


@pytest.mark.parametrize(("tier", "factor"), [("priority", 2), ("flex", 0.5), ("default", 1)])
def test_the_threads_service_tier_sets_the_price(tmp_path, tier, factor):
    log = Rollout().exchange("one", 100_000)
    log.add("event_msg", type="thread_settings_applied", thread_settings={"service_tier": tier})
    first, second = ctxscope.load(log.exchange("two", 100_000).write(tmp_path)).turns
    assert second.cost == pytest.approx(first.cost * factor, rel=0.01)


def test_zeroed_usage_does_not_take_the_place_of_the_real(tmp_path):
    log = Rollout()
    log.say("user", "one")
    log.say("assistant", "Done.")
    for size in (0, "9000"):
        log.add("token_usage_record", usage={"input_tokens": size})
    assert [turn.reported for turn in ctxscope.load(log.write(tmp_path)).turns] == [9_000]


def test_a_spawned_child_is_not_billed_for_the_history_that_it_replays(tmp_path):
    parent = Rollout().exchange("one", 20_000).exchange("two", 30_000)
    child = Rollout(SECOND, source={"subagent": {"thread_spawn": {"parent_thread_id": FIRST}}})
    child.records += parent.records
    child.total = parent.total
    child.exchange("Review it.", 31_000).write(tmp_path)
    listed = run("turns", parent.write(tmp_path), "--json").json
    (turn,) = ctxscope.load(child.write(tmp_path)).turns
    assert [(s["turns"], s["peak"]) for s in listed["subagents"]] == [(1, 31_000)]
    assert listed["total_cost"] == pytest.approx(
        turn.cost + sum(t["cost"] for t in listed["turns"])
    )


def test_an_encrypted_summary_is_not_taken_for_a_short_one(tmp_path):
    log = Rollout().exchange("one", 200_000)
    log.add(
        "compacted",
        message="",
        replacement_history=[{"type": "compaction", "encrypted_content": "x"}],
    )
    assert (
        run("compaction", log.exchange("two", 18_000).write(tmp_path), "--json").json["summary"]
        == 3_000
    )
