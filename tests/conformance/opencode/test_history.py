"""What ctxscope reads from the database, against what the real clients sent."""

import re

import pytest

from ctxscope.model.compaction import Fate
from ctxscope.model.enums import Kind, Missing
from ctxscope.model.segment import BlockType
from tests.conformance.opencode.recorded import (
    SCENARIOS,
    database_of,
    history,
    sessions_of,
    system_text,
    texts,
    turns_and_requests,
)
from tests.support.running import run


def marks(parts, kind):
    found = ((re.findall(r"MARK(?:<|&lt;)([\w-]+)", p.text), p) for p in parts if p.kind is kind)
    return [(name, part.path) for names, part in found for name in names]


def at_home(recording, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(recording.folder / "home/.config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(recording.folder / "home/.local/share"))
    return recording


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_request_is_one_turn_whose_history_is_rebuilt(record, name):
    for session, turn, real in turns_and_requests(record(SCENARIOS[name])):
        assert history(session.request(turn)) == history(real)
        assert not session.warnings


@pytest.mark.parametrize("name", SCENARIOS)
def test_parts_spell_the_request_and_add_up(record, name):
    for session, turn, real in turns_and_requests(record(SCENARIOS[name])):
        document = session.document(turn)
        assert sum(part.tokens for part in document.parts) == document.size
        for part in (part for part in document.parts if part.role == "system"):
            assert part.text in system_text(real)
        shown = [s for delta in session.iter_deltas([turn]) for s in delta.segments()]
        spoken = [s.text for s in shown if s.block_type is not BlockType.CALL and s.text]
        rest = "".join([system_text(real), *texts(real["messages"])])
        for text in spoken:
            assert text in rest
            rest = rest.partition(text)[2]


@pytest.mark.parametrize("generation", [1, 2])
def test_files_prompts_and_subagents_are_labelled(record, generation):
    main, child, _ = sessions_of(record(SCENARIOS[f"basic-{generation}"]))
    parts = main.document().parts
    assert marks(parts, Kind.RULES) == [("nested", "src/AGENTS.md")]
    assert marks(parts, Kind.FILES) == [("a", "src/a.py"), ("b", "b.txt")]
    assert [part.text for part in parts if part.typed] == ["MARK<first>", "MARK<second>"]
    commands = {p.call.command_line[:3]: p.call.failed for p in parts if p.kind is Kind.TOOL_OUTPUT}
    assert (commands["cat"], commands["ech"]) == (False, True)
    (subagent,) = main.log.subagents()
    assert (subagent.ref, subagent.type) == (child.ref, "general")
    assert child.activity(1).prompt == main.activity(4).calls[0].task == "MARK<task>"
    assert not any(part.typed for part in child.document().parts)


def test_an_edit_follows_the_old_text_until_a_compaction(record):
    main, *_ = sessions_of(record(SCENARIOS["basic-2"]))
    assert marks(main.document().parts, Kind.INSTRUCTIONS) == [
        ("user", "/mnt/home/.config/opencode/AGENTS.md"),
        ("root", "AGENTS.md"),
        ("edited", "AGENTS.md"),
    ]
    (compacted,) = sessions_of(record(SCENARIOS["compaction-2"]))
    assert marks(compacted.document().parts, Kind.INSTRUCTIONS) == [("edited", "AGENTS.md")]
    # The compaction overwrote the only record of what the first turns were told.
    assert Missing.INSTRUCTION_FILES in compacted.document(1).missing
    assert not marks(compacted.document(1).parts, Kind.INSTRUCTIONS)


def test_an_upgraded_session_is_listed_once_and_goes_on(record, monkeypatch):
    recording = at_home(record(SCENARIOS["basic-1"]), monkeypatch)
    listed = run("sessions", "--all", "--json").json["sessions"]
    assert [session["turns"] for session in listed] == [2, 6]
    *_, fork = sessions_of(recording)
    assert [turn.parent for turn in fork.turns] == [None, 1]
    assert [fork.log.client_version(turn) for turn in (1, 2)] == ["1.19.5", None]


def test_pruned_results_are_stubs_only_from_then_on(record):
    (session,) = sessions_of(record(SCENARIOS["compaction-1"]))
    cleared = [
        sum(part.label.startswith("Cleared: ") for part in session.document(turn).parts)
        for turn in (5, 6)
    ]
    assert cleared == [0, 4]


@pytest.mark.parametrize(("generation", "size"), [(1, 192_000), (2, 170_000)])
def test_client_compacts_at_the_threshold_and_not_one_below(record, monkeypatch, generation, size):
    (session,) = sessions_of(at_home(record(SCENARIOS[f"compaction-{generation}"]), monkeypatch))
    ((turn, compacted_at),) = session.log.automatic_compactions()
    assert session.log.threshold(turn, "claude-sonnet-4-5", 200_000) == compacted_at == size
    spared, last, first = session.turns[turn - 2 : turn + 1]
    assert (last.reported - spared.reported, last.compacted, first.compacted) == (1, False, True)
    assert (session.document(turn).window, session.document(turn).threshold) == (200_000, size)


@pytest.mark.parametrize("generation", [1, 2])
def test_forecast_keeps_what_the_next_request_holds(record, monkeypatch, generation):
    (session,) = sessions_of(at_home(record(SCENARIOS[f"compaction-{generation}"]), monkeypatch))
    ((turn, _),) = session.log.automatic_compactions()
    fates = session.compaction_plan(session.document(turn)).part_fates
    spoken = [fate for fate in fates if fate.part.role and fate.part.role != "system"]
    spoken = [fate for fate in spoken if fate.part.kind is not Kind.INSTRUCTIONS]
    after = {part.id for part in session.document(turn + 1).parts}
    kept = [fate.part.id for fate in spoken if fate.fate is not Fate.SUMMARISED]
    assert kept == [fate.part.id for fate in spoken if fate.part.id in after]
    assert 0 < len(kept) < len(spoken)


@pytest.mark.parametrize(("generation", "size"), [(1, 191_990), (2, 169_989)])
def test_usage_is_what_anthropic_reported(record, generation, size):
    (session,) = sessions_of(record(SCENARIOS[f"compaction-{generation}"]))
    ((number, _),) = session.log.automatic_compactions()
    turn = session.turns[number - 1]
    figures = (turn.reported, turn.cache_read, turn.cache_write, turn.output)
    assert figures == (size, 150_000, 2_000, 10)
    dollars = ((size - 152_000) * 3 + 150_000 * 0.3 + 2_000 * 3.75 + 10 * 15) / 1e6
    assert turn.cost == pytest.approx(dollars)
    assert len(session.passes(number + 1)) == 2  # The summary is billed with the next turn.


def test_reading_leaves_the_clients_folder_as_it_was(record, monkeypatch):
    database = database_of(at_home(record(SCENARIOS["basic-2"]), monkeypatch))

    def state():
        return {file: file.stat().st_mtime_ns for file in database.parent.glob("opencode.db*")}

    before = state()
    assert run("cost", "--all-projects").code == run("show", database).code == 0
    assert state() == before
