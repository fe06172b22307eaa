"""What ctxscope reads from a log, against what the real client sent."""

import pytest

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.model.compaction import Fate
from ctxscope.wire import gemini
from tests.conformance.gemini_cli.recorded import SCENARIOS, log_of, unsigned
from tests.support.running import run


def session_of(recording):
    return open_ref(str(log_of(recording)), Options()).session


def ids_fated(session, turn, fate):
    outlook = session.compaction_plan(session.document(turn))
    return {outcome.part.id for outcome in outlook.part_fates if outcome.fate is fate}


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_request_has_its_contents_rebuilt(record, name):
    recording = record(SCENARIOS[name])
    log = log_of(recording)
    parents = [turn["parent"] for turn in run("turns", log, "--json").json["turns"]]
    assert parents == [None, *range(1, len(recording.requests))]
    for turn, sent in enumerate(recording.requests.values(), 1):
        rebuilt = run("cat", f"{log}@{turn}", "--format", "request").json
        assert unsigned(rebuilt["contents"]) == unsigned(sent["contents"]), turn


@pytest.mark.parametrize("name", SCENARIOS)
def test_parts_cover_each_request_and_add_up(record, name):
    recording = record(SCENARIOS[name])
    session = session_of(recording)
    for turn, sent in enumerate(recording.requests.values(), 1):
        document = session.document(turn)
        spelled = (
            s.text for message in gemini.messages(sent["contents"]) for s in message.segments
        )
        assert "".join(part.text for part in document.parts) == "".join(spelled)
        assert sum(part.tokens for part in document.parts) == document.size


@pytest.mark.parametrize("name", SCENARIOS)
def test_marked_texts_land_in_parts_of_their_kind(record, name):
    recording = record(SCENARIOS[name])
    parts = session_of(recording).document().parts
    for kind, marks in recording.scenario["labels"].items():
        for mark in marks:
            assert {p.kind for p in parts if f"MARK<{mark}>" in p.text} == {kind}, mark


@pytest.mark.parametrize("name", ["masking", "collapsing"])
def test_policy_names_the_results_that_the_client_then_cuts(record, name):
    session = session_of(record(SCENARIOS[name]))
    foreseen = set()
    for turn in session.turns:
        parts = session.document(turn.turn).parts
        assert {
            part.id for part in parts if part.label.startswith(("Cleared", "Collapsed"))
        } == foreseen
        assert not turn.compacted
        foreseen |= ids_fated(session, turn.turn, Fate.CLEARED)
    assert foreseen


def test_policy_names_what_the_compression_then_removes(record):
    session = session_of(record(SCENARIOS["compress"]))
    (first,) = (turn for turn in session.turns if turn.compacted)
    before, after = session.document(first.parent), session.document(first.turn)
    assert session.turns[first.parent - 2].reported + 1 == before.reported == before.threshold
    left = {part.id for part in after.parts}
    gone = {part.id for part in before.parts if part.id not in left and part.role}
    foreseen = ids_fated(session, first.parent, Fate.SUMMARISED)
    assert gone == {id_ for id_ in foreseen if not id_.startswith("unseen")} != set()


@pytest.mark.parametrize("name", ["compress", "masking"])
def test_the_previous_clients_contents_are_still_rebuilt(record_previous, name):
    test_every_request_has_its_contents_rebuilt(record_previous, name)
