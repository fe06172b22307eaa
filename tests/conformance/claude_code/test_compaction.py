"""The forecast for the turn before each real compaction, against the request that followed it."""

import json

import pytest

from tests.conformance.claude_code.logs import (
    SCENARIOS,
    document_of,
    for_each,
    logs_of,
    named,
    turns_of,
)
from tests.conformance.rig.scenario import write_files
from tests.support.repositories import committed
from tests.support.running import run

COMPACTING = [path for path in SCENARIOS if path.stem.startswith("compact-")]
MUST_BE_RIGHT = ("instructions", "rules", "skills", "prompt")


def verdicts(recording):
    """Each forecast part, and whether it had the fate foretold. The mock invents unseen ones."""
    for log in logs_of(recording):
        for turn in turns_of(log):
            if not turn["compacted"]:
                continue
            after = {part["id"] for part in document_of(f"{log}@{turn['turn']}")["parts"]}
            for part in run("compaction", f"{log}@{turn['parent']}", "--json").json["parts"]:
                if part["fate"] != "maybe" and part["kind"] != "unseen":
                    yield part, (part["id"] in after) == (part["fate"] in ("kept", "reloaded"))


@for_each(COMPACTING)
def test_forecast_is_right_for_every_instruction_and_nearly_every_part(record, scenario):
    judged = list(verdicts(record(scenario)))
    wrong = [part for part, is_right in judged if not is_right]
    assert {part["fate"] for part, _ in judged} == {"kept", "reloaded", "summarised"}
    assert [part for part in wrong if part["kind"] in MUST_BE_RIGHT] == []
    assert len(wrong) <= 0.05 * len(judged), wrong


@for_each(named("compact-reattach"))
def test_the_previous_clients_forecast_is_still_right(record_previous, scenario):
    test_forecast_is_right_for_every_instruction_and_nearly_every_part(record_previous, scenario)


@for_each(named("thresholds"))
def test_the_client_compacts_at_the_predicted_threshold(record, scenario, tmp_path, monkeypatch):
    recording = record(scenario)
    logs = sorted(logs_of(recording), key=lambda log: turns_of(log)[0]["time"])
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    repo = committed(tmp_path / "repo", {})
    for each, log in zip(recording.scenario["runs"], logs, strict=True):
        write_files(tmp_path, each.get("files", {}))
        *_, under, over, after = turns_of(log)
        # The repo view has no log to learn from, so its threshold is a true prediction.
        shown = run("show", repo, *each.get("args", []), "--json", env=each.get("env")).json
        if shown["threshold"] is None:
            assert not after["compacted"], each
        else:
            assert (over["compacted"], after["compacted"]) == (False, True), each
            assert under["reported"] < shown["threshold"] <= over["reported"], each


@for_each(named("basic"))
def test_the_cost_is_the_clients_own_figure(record, scenario):
    for log in logs_of(record(scenario)):
        records = map(json.loads, log.read_text().splitlines())
        *_, logged = (r["totalCostUSD"] for r in records if r["type"] == "cost-state")
        assert run("turns", log, "--json").json["total_cost"] == pytest.approx(logged, rel=0.001)
