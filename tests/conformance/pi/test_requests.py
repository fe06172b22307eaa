"""What ctxscope reads from a log, against what the real client sent."""

import json

import pytest

from ctxscope.model.compaction import Fate
from ctxscope.model.enums import Fidelity, Kind
from ctxscope.model.segment import BlockType
from tests.conformance.pi.record import SUMMARY_USAGE
from tests.conformance.pi.recorded import SCENARIOS, answered, comparable, sessions_of
from tests.conformance.pi.responses_api import REASONING_TOKENS
from tests.support.running import run


def turns_of(recording, home):
    turns = [(s, turn.turn) for s in sessions_of(recording, home) for turn in s.turns]
    return turns[recording.scenario.get("earlier_turns", 0) :]


def texts_in(value, key=""):
    """Yields the texts of a request's messages, without calls, definitions and reasoning."""
    if isinstance(value, str) and key in ("text", "content", "output"):
        yield value
    elif isinstance(value, list):
        yield from (text for item in value for text in texts_in(item, key))
    elif isinstance(value, dict):
        for name in ("system", "messages", "text", "content", "output"):
            yield from texts_in(value.get(name), name)


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_request_is_rebuilt_whole(record, home, name):
    recording = record(SCENARIOS[name])
    for (session, turn), sent in zip(turns_of(recording, home), answered(recording), strict=True):
        assert comparable(session.request(turn)) == comparable(sent), turn
        assert session.document(turn).fidelity is Fidelity.REBUILT
        assert not session.warnings


@pytest.mark.parametrize("name", SCENARIOS)
def test_parts_spell_each_request_and_add_up(record, home, name):
    recording = record(SCENARIOS[name])
    for (session, turn), sent in zip(turns_of(recording, home), answered(recording), strict=True):
        segments = list(next(session.iter_deltas([turn])).segments())
        spoken = (s for s in segments if s.block_type in (BlockType.TEXT, BlockType.RESULT))
        spelled = "".join(s.text for s in spoken if not s.changes_tools)
        assert spelled == "".join(texts_in(comparable(sent))), turn
        schemas = [s for s in segments if s.block_type is BlockType.SCHEMA]
        declared = json.dumps(comparable(sent))
        assert len(schemas) == declared.count('"input_schema"') + declared.count('"parameters"')
        document = session.document(turn)
        assert sum(part.tokens for part in document.parts) == document.size


@pytest.mark.parametrize("name", SCENARIOS)
def test_marked_texts_land_in_parts_of_their_kind(record, home, name):
    recording = record(SCENARIOS[name])
    parts = sessions_of(recording, home)[-1].document().parts
    for kind, marks in recording.scenario["labels"].items():
        for mark in marks:
            assert kind in {p.kind for p in parts if f"MARK<{mark}>" in p.text}, mark


def test_only_the_users_own_words_are_typed(record, home):
    sessions = sessions_of(record(SCENARIOS["messages"]), home)
    prompts = [s.activity(turn.turn).prompt for s in sessions for turn in s.turns]
    assert list(filter(None, prompts)) == [
        "MARK<first>",
        "MARK<second>",
        "And then?",
        "MARK<third>",
    ]


def test_a_branch_grows_from_the_turn_that_the_user_went_back_to(record, home):
    (session,) = sessions_of(record(SCENARIOS["tree"]), home)
    assert [turn.parent for turn in session.turns] == [None, 1, 2, 3, 3, 5]
    assert session.title == "A named session"


def test_reasoning_has_its_reported_size_until_the_next_prompt(record, home):
    session = sessions_of(record(SCENARIOS["responses"]), home)[0]
    sizes = [[p.tokens for p in session.document(t).parts if p.is_thinking] for t in (4, 5)]
    assert sizes == [[pytest.approx(REASONING_TOKENS, abs=2)], []]


def test_the_client_compacts_one_token_past_the_threshold(record, home):
    (session,) = sessions_of(record(SCENARIOS["compaction"]), home)
    at, past, after = session.turns[3:6]
    threshold = session.document(at.turn).threshold
    assert [turn.reported + turn.output for turn in (at, past)] == [threshold, threshold + 1]
    assert (past.compacted, after.compacted) == (False, True)
    ((turn, size),) = session.log.automatic_compactions()
    assert (turn, size > threshold) == (8, True)


def test_policy_names_what_each_compaction_then_removes(record, home):
    (session,) = sessions_of(record(SCENARIOS["compaction"]), home)
    session.include_pending_turn()
    compacted = [turn for turn in session.turns if turn.compacted]
    assert [session.document(turn.turn).is_pending for turn in compacted] == [False, False, True]
    for turn in compacted:
        fates = session.compaction_plan(session.document(turn.parent)).part_fates
        seen = [fate for fate in fates if fate.part.kind is not Kind.UNSEEN]
        left = {part.id for part in session.document(turn.turn).parts}
        gone = {fate.part.id for fate in seen if fate.part.id not in left}
        assert gone == {fate.part.id for fate in seen if fate.fate is Fate.SUMMARISED} != set()


def test_usage_and_cost_are_the_providers_and_the_clients_own(record, home):
    recording = record(SCENARIOS["compaction"])
    (session,) = sessions_of(recording, home)
    turn = session.turns[4]
    assert (turn.reported, turn.cache_read, turn.cache_write) == (183_607, 183_000, 600)
    assert session.log.usage(5)[0].cache_write_1h == 400
    assert session.log.usage(6)[0].uncached % SUMMARY_USAGE["input_tokens"] == 0
    (log,) = recording.folder.glob("home/.pi/agent/sessions/*/*.jsonl")
    entries = map(json.loads, log.read_bytes().splitlines())
    usages = filter(None, (entry.get("message", entry).get("usage") for entry in entries))
    assert session.bill.total == pytest.approx(sum(usage["cost"]["total"] for usage in usages))


def test_a_forks_copied_history_is_billed_once(record, home):
    recording = record(SCENARIOS["messages"])
    sessions_of(recording, home)
    listed = run("sessions", "--all", "--json").json["sessions"]
    assert sorted(session["turns"] for session in listed) == [1, len(recording.requests) - 1]


def test_a_compaction_leaves_one_copy_of_a_file_that_was_sent_twice(record, home):
    (session,) = sessions_of(record(SCENARIOS["old-log"]), home)
    fates = session.compaction_plan(session.document(-2)).part_fates
    files = [fate for fate in fates if fate.part.kind is Kind.INSTRUCTIONS]
    assert [fate.fate for fate in files] == [Fate.SUMMARISED, Fate.KEPT]
    left = [part.text for part in session.document().parts if part.kind is Kind.INSTRUCTIONS]
    assert left == [files[1].part.text]
