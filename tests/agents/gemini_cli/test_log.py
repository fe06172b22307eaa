import hashlib
import json

import pytest

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.model.compaction import Fate
from tests.agents.gemini_cli import logs
from tests.agents.gemini_cli.logs import answer, context, read, replaced, reply, user
from tests.support.running import run


def opened(path):
    return open_ref(str(path), Options()).session


@pytest.fixture
def busy(home):
    return opened(logs.write(home, logs.busy()))


def fates(session, turn=-1):
    return {o.part.id: o.fate for o in session.compaction_plan(session.document(turn)).part_fates}


def test_reply_written_twice_is_one_turn_with_thoughts_billed_as_output(busy):
    assert [(t.reported, t.cache_read, t.output) for t in busy.turns[:2]] == [
        (9_000, 1_000, 15),
        (9_100, 1_000, 15),
    ]


def test_rewind_branches_and_only_a_compression_is_a_compaction(busy):
    assert [turn.parent for turn in busy.turns] == [None, 1, 2, 2, 4]
    assert [turn.turn for turn in busy.turns if turn.compacted] == [5]
    assert "second" not in json.dumps(busy.request(4))


def test_parts_name_their_files_and_lines(busy):
    document = busy.document(2)
    parts = {part.path: part for part in document.parts if part.path}
    assert {path: (part.kind, part.text) for path, part in parts.items()} == {
        "GEMINI.md": ("instructions", "Use tabs."),
        "src/a.py": ("files", "a\nb"),
        "src/GEMINI.md": ("rules", "Never log cards."),
    }
    assert (parts["src/a.py"].call.lines, parts["src/GEMINI.md"].trigger) == ((1, 2), "src/**")
    assert (document.fidelity, document.basis, document.size) == ("partial", "estimated", 9_100)


def test_kept_tail_has_been_there_since_before_the_compression(busy):
    entered = {part.text: (part.kind, part.entered) for part in busy.document().parts}
    assert entered["third"] == ("history", 4)
    assert entered["<state_snapshot>So far.</state_snapshot>"] == ("summary", 5)


def test_masking_is_a_cleared_result_and_leaves_earlier_turns_alone(home):
    _, call, _ = reading = read("r1", "a.py", "secret")
    masked = replaced(
        user("u", "go"), call, answer("r1", "<tool_output_masked>…"), reply("r2", "a")
    )
    records = [user("u", "go"), *reading, reply("r2", "a"), masked, user("v", "on"), reply("r3")]
    session = opened(logs.write(home, records))
    labels = [{part.id: part.label for part in session.document(t).parts} for t in (2, 3)]
    assert [label["result:r1"] for label in labels] == ["a.py", "Cleared: a.py"]
    assert [turn.compacted for turn in session.turns] == [False] * 3


@pytest.mark.parametrize("indent", [None, 2])
def test_single_json_session_takes_results_from_its_calls(tmp_path, indent):
    _, call, _ = read("r1", "a.py", "text", size=1)
    call["tokens"]["input"] = 0
    notice = {"id": "i", "type": "info", "content": "Not sent."}
    whole = logs.HEADER | {"messages": [user("u", "go"), notice, call, reply("r2", "ok")]}
    (path := tmp_path / "s.json").write_text(json.dumps(whole, indent=indent), "utf-8-sig")
    session = opened(path)
    assert [turn.reported for turn in session.turns] == [None, 9_000]
    assert [p.text for p in session.document().parts if p.role == "user"] == ["go", "text"]
    assert not session.warnings


def test_session_is_found_by_its_project_root_and_its_id(home, tmp_path):
    path = logs.write(home, logs.busy(), root=tmp_path)
    assert run("show", "--json", cwd=tmp_path).json["agent"] == "gemini-cli"
    assert len(opened("0a1b2c3d-0000").turns) == 5
    (path.parents[1] / ".project_root").unlink()
    assert "0a1b2c3d" not in run("sessions", "--json", cwd=tmp_path).out
    path.parents[1].rename(path.parents[2] / hashlib.sha256(bytes(tmp_path)).hexdigest())
    assert "0a1b2c3d" in run("sessions", "--json", cwd=tmp_path).out


def test_messages_given_new_ids_by_masking_are_still_the_same_history(home):
    _, call, _ = reading = read("r1", "a.py", "secret")
    kept = [user("u", "go"), reply("r1", size=0, toolCalls=call["toolCalls"]), answer("r1", "cut")]
    masked = replaced(*(each | {"id": f"new-{n}"} for n, each in enumerate(kept)))
    session = opened(logs.write(home, [user("u", "go"), *reading, masked, reply("r2", "ok")]))
    assert [(turn.parent, turn.compacted) for turn in session.turns] == [(None, False), (1, False)]
    assert [part.entered for part in session.document().parts if part.typed] == [1]


def test_masking_after_a_compression_is_not_a_second_one(home):
    opening, summary, *rest = logs.busy()[-3]["$set"]["messages"] + logs.busy()[-2:]
    merged = opening | {"content": opening["content"] + summary["content"]}
    copies = [
        {"id": f"copy-{n}", "type": each["type"], "content": each["content"]}
        for n, each in enumerate([merged, *rest])
    ]
    records = [*logs.busy(), *copies, replaced(*copies), user("u5", "fifth"), reply("r6", "five")]
    session = opened(logs.write(home, records))
    assert (session.turns[-1].parent, session.turns[-1].compacted) == (5, False)
    assert [p.entered for p in session.document().parts if p.kind == "summary"] == [5]


def test_growing_log_is_read_on(home):
    path = logs.write(home, logs.busy())
    session = opened(path)
    with path.open("a") as file:
        file.writelines(json.dumps(r) + "\n" for r in (user("u5", "fifth"), reply("r6", "five")))
    assert session.refresh()
    assert session.activity(6).prompt == "fifth"


def test_threshold_follows_settings_with_comments(home, busy):
    settings = '\ufeff{"x": "http://a", // why\n"model": {/* c */ "compressionThreshold": 0.25}}'
    (home / ".gemini/settings.json").write_text(settings, "utf-8")
    assert (busy.document().window, busy.document().threshold) == (1_048_576, 262_144)


def test_old_results_are_cleared_but_one_long_task_is_not_summarised(home):
    reads = [record for n in range(5) for record in read(f"r{n}", f"{n}.txt", "word " * 15_000)]
    found = fates(opened(logs.write(home, [context(), user("u", "go"), *reads])))
    assert [found[f"result:r{n}"] for n in range(5)] == [Fate.CLEARED] * 2 + [Fate.KEPT] * 3
    assert found["instructions:GEMINI.md"] is Fate.RELOADED
    assert Fate.SUMMARISED not in found.values()


def test_tail_starts_at_the_first_prompt_past_seven_tenths(home):
    lengths = {"a": 6_000, "b": 2_000, "c": 1_000, "d": 1_000}
    records = [r for k, n in lengths.items() for r in (user(k, "x " * n), reply(f"r{k}", "ok"))]
    found = fates(opened(logs.write(home, records)))
    assert [found[f"{key}:0"] for key in lengths] == [Fate.SUMMARISED] * 2 + [Fate.KEPT] * 2
