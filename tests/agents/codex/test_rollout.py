import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ctxscope
from ctxscope.agents.codex.truncation import OutputLimit, as_sent
from tests.agents.codex.logs import FIRST, SECOND, Rollout
from tests.support.damage import JUNK, check_damaged, damage
from tests.support.documents import only, texts
from tests.support.repositories import committed
from tests.support.running import run


def working():
    rollout = Rollout()
    rollout.say(
        "user", "# AGENTS.md instructions for /work\n\n<INSTRUCTIONS>\nUse tabs.\n</INSTRUCTIONS>"
    )
    rollout.say("user", "Look at the parser. Never push.")
    rollout.run("sed -n '10,20p' src/parser.py", "def parse(): ...", 5_000)
    rollout.say("assistant", "Seen.")
    rollout.count(5_400)
    return rollout.exchange("Thanks.", 5_120)


def test_repeated_usage_counts_once_and_the_window_is_the_real_one(tmp_path):
    session = ctxscope.load(working().write(tmp_path))
    assert [(t.reported, t.cache_read) for t in session.turns] == [
        (5_000, 2_500),
        (5_400, 2_700),
        (5_120, 2_560),
    ]
    document = session.document()
    assert (document.window, document.window_source, document.threshold) == (
        272_000,
        "log",
        244_800,
    )
    assert (document.agent, document.fidelity, document.tokenizer) == (
        "codex",
        "partial",
        "o200k_base",
    )


def test_shell_read_is_its_file_and_reasoning_leaves_at_the_next_prompt(tmp_path):
    session = ctxscope.load(working().write(tmp_path))
    read = only(session.document(2), kind="files")
    assert (read.path, read.call.lines) == ("src/parser.py", (10, 20))
    assert only(session.document(2), label="Reasoning (hidden)").tokens == 302
    assert "Reasoning (hidden)" not in [part.label for part in session.document(3).parts]


def test_compressed_rollout_reads_the_same_and_a_damaged_one_is_refused(tmp_path):
    plain = working().write(tmp_path)
    packed = plain.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(plain.read_bytes()))
    assert ctxscope.load(packed).document().parts == ctxscope.load(plain).document().parts
    packed.write_bytes(b"not zstd at all")
    assert "zstd" in run("show", packed).err


def test_fork_by_reference_has_the_history_up_to_its_offset(tmp_path):
    parent = Rollout().exchange("one", 100)
    offset = parent.write(tmp_path).stat().st_size
    base = parent.exchange("abandoned", 200).write(tmp_path)
    fork = Rollout(SECOND, history_base={"thread_id": FIRST, "end_byte_offset": offset})
    path = fork.exchange("two", 150).write(tmp_path)
    session = ctxscope.load(path)
    assert [turn.reported for turn in session.turns] == [150]
    assert texts(session.document(), "history") == ["one", "Done."]
    base.unlink()
    assert "was not found" in ctxscope.load(path).document().warnings[0]


def test_fork_that_copies_its_parents_usage_is_billed_only_for_its_own(tmp_path):
    # https://github.com/ccusage/ccusage/issues/1370
    parent = Rollout().exchange("one", 100).exchange("two", 200)
    parent.write(tmp_path)
    fork = Rollout(SECOND, forked_from_id=FIRST)
    fork.records, fork.total = fork.records[:1] + parent.records, parent.total
    session = ctxscope.load(fork.exchange("three", 50).write(tmp_path))
    assert [turn.reported for turn in session.turns] == [50]
    assert "one" in texts(session.document(), "history")


def test_rolled_back_prompt_leaves_the_history(tmp_path):
    rollout = Rollout().exchange("one", 100).exchange("two", 200)
    rollout.add("event_msg", type="thread_rolled_back", num_turns=1)
    session = ctxscope.load(rollout.exchange("three", 150).write(tmp_path))
    assert session.turns[-1].parent == 1
    assert texts(session.document(), "history") == ["one", "Done."]


def test_joined_instructions_go_to_their_files_even_after_one_is_edited(tmp_path):
    root = committed(
        tmp_path / "shop", {"AGENTS.md": "Edited since.\n", "api/AGENTS.md": "Deep rule.\n"}
    )
    rollout = Rollout(cwd=root / "api")
    rollout.say(
        "user",
        "# AGENTS.md instructions for x\n\n"
        "<INSTRUCTIONS>\nRoot rule.\n\n\nDeep rule.\n\n</INSTRUCTIONS>",
    )
    document = ctxscope.load(rollout.exchange("hi", 100).write(tmp_path)).document()
    found = [(part.path, part.text) for part in document.parts if part.kind == "instructions"]
    assert found == [("AGENTS.md", "Root rule."), ("api/AGENTS.md", "Deep rule.")]
    assert "AGENTS.md has changed on disk" in document.warnings[0]


def test_compaction_keeps_prompts_and_moves_the_instructions_to_the_middle(tmp_path):
    forecast = run("compaction", working().write(tmp_path), "--json").json
    by_label = {part["label"]: part for part in forecast["parts"]}
    assert forecast["at_risk"] == []
    assert by_label["src/parser.py"]["fate"] == "summarised"
    assert "but in the middle" in by_label["AGENTS.md"]["why"]


def test_sessions_lists_it_and_turns_lists_its_subagent(home, tmp_path):
    folder = home / ".codex" / "sessions" / "2026" / "09" / "14"
    Rollout(cwd=tmp_path).exchange("main", 100).write(folder)
    spawned = {"source": {"subagent": {}}, "parent_thread_id": FIRST, "agent_path": "/root/kid"}
    Rollout(SECOND, cwd=tmp_path, **spawned).exchange("task", 100).write(folder)
    (listed,) = run("sessions", "--json", cwd=tmp_path).json["sessions"]
    assert (listed["agent"], listed["id"], listed["title"]) == ("codex", FIRST, "main")
    assert [each["label"] for each in run("turns", FIRST, "--json").json["subagents"]] == [
        "/root/kid"
    ]


@pytest.mark.parametrize(
    ("output", "limit", "sent"),
    [
        ("short", OutputLimit(2), "short"),
        ("a€bcdefgh€z", OutputLimit(1), "a…3 tokens truncated…z"),
        ("abcdefghij", OutputLimit(4, in_bytes=True), "ab…6 chars truncated…ij"),
    ],
)
def test_output_is_cut_again_on_character_boundaries(output, limit, sent):
    assert as_sent(output, limit) == sent


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.lists(JUNK, min_size=1, max_size=8))
def test_damaged_rollout_adds_up_or_is_refused(tmp_path, random, junks):
    rollout = working()
    rollout.add(
        "compacted", message="Summary.", replacement_history=[rollout.records[4]["payload"].copy()]
    )
    rollout.add("event_msg", type="thread_rolled_back", num_turns=1)
    rollout.exchange("more", 900)
    for junk in junks:
        damage(rollout.records, random, junk)
    check_damaged(rollout.write(tmp_path))


def test_a_subagent_mark_on_a_rollout_is_refused(tmp_path):
    ran = run("show", f"{working().write(tmp_path)}#helper")
    assert ran.code == 2
    assert "holds only one session" in ran.err


def test_a_repeated_read_is_found_although_the_runners_header_differs(tmp_path):
    source = "".join(f"total_{n} = price({n}) * quantity\n" for n in range(200))
    rollout = Rollout()
    rollout.say("user", "Fix the totals.")
    for chunk, size in ((7, 5_000), (8, 8_000)):
        rollout.run(
            "cat a.py", f"Chunk ID: {chunk}\nWall time: 0.1 seconds\nOutput:\n{source}", size
        )
    path = rollout.exchange("Go on.", 11_000).write(tmp_path)
    findings = run("advise", path, "--json").json["findings"]
    assert [(found["rule"], found["path"]) for found in findings] == [("repeated-read", "a.py")]
