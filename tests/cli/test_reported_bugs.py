"""Faults that were publicly reported against other readers of Claude Code logs."""

import base64
import json
import random
import re
import struct
import tracemalloc
import zlib

import pytest

from fixtures.claude_log import Call, ClaudeLog, tool, usage
from tests.support.running import run

MODEL = "claude-sonnet-4-6"
FRAMING = 15
"""The most that a provider's overhead adds to one piece of text."""


@pytest.fixture
def log():
    return ClaudeLog(model=MODEL)


@pytest.fixture
def ask(log, home):
    """Runs a command on the log as it stands, and gives its JSON."""
    return lambda command, *flags: succeed(command, log.install(home), *flags, "--json").json


def succeed(*arguments, **options):
    result = run(*arguments, **options)
    assert result.code == 0, result.err
    return result


def count(text):
    return succeed("tokens", "--model", MODEL, "--json", stdin=text).json["total"]


def filler(tokens):
    """Text of so many tokens, whether Claude's are counted or estimated."""
    return " ".join(["word"] * round(tokens * 1_000 / count(" ".join(["word"] * 1_000))))


def column(report, name):
    return [turn[name] for turn in report["turns"]]


def parts(report, kind):
    return [part for part in report["parts"] if part["kind"] == kind]


def said(report):
    """The text of the prompts and replies, in order."""
    spoken = [part for part in report["parts"] if part["kind"] in ("history", "prompt")]
    return [part["text"].strip() for part in spoken]


def exchange(log, prompt, reply, tokens=1_000):
    log.prompt(prompt)
    return log.reply(reply, usage=usage(tokens))


def three_block_reply(log):
    log.prompt("List the files.")
    calls = [Call("Bash", {"command": "ls -la"})]
    log.reply("Listing them.", thinking="One command will do.", calls=calls, usage=usage(1_000))
    return log.records[-3:]


@pytest.mark.parametrize("has_request_id", [True, False])
def test_reply_split_over_records_is_one_turn(log, ask, has_request_id):
    # https://github.com/ccusage/ccusage/issues/994
    for record in three_block_reply(log):
        if not has_request_id:
            del record["requestId"]
    assert column(ask("turns"), "reported") == [1_000]

    log.results("app.py")
    log.reply("There is one.", usage=usage(1_100))
    _, thinking, text, call = said(ask("show", "--text"))
    assert (thinking, text) == ("One command will do.", "Listing them.")
    assert "ls -la" in call


def test_output_is_the_last_streamed_figure(log, ask):
    # https://github.com/ccusage/ccusage/issues/938
    for record, output in zip(three_block_reply(log), (4, 4, 200), strict=True):
        record["message"]["usage"]["output_tokens"] = output
    assert column(ask("turns"), "output") == [200]


def three_turns(log, middle):
    for each in (usage(100_000), middle, usage(101_000)):
        log.prompt("Go on.")
        log.reply("Going on.", usage=each)


ITERATIONS = [
    usage(100_010, type="message"),
    usage(30_000, type="advisor_message", model=MODEL),
    usage(100_990, type="message"),
]


def test_turn_with_server_iterations_is_as_large_as_its_last_message(log, ask, tmp_path):
    # https://github.com/anthropics/claude-code/issues/84738
    three_turns(log, usage(201_000, output=20, iterations=ITERATIONS))
    plain = ClaudeLog(model=MODEL)
    three_turns(plain, usage(100_990))
    expected = succeed("show", plain.write(tmp_path / "plain.jsonl"), "--turn", 2, "--json").json

    assert column(ask("turns"), "reported") == [100_000, 100_990, 101_000]
    shown = ask("show", "--turn", 2)
    assert (shown["total"], shown["window"]) == (100_990, 200_000)
    assert shown["warnings"] == expected["warnings"]


def test_cost_covers_every_server_iteration(log, ask):
    for each in [usage(201_000, output=20, iterations=ITERATIONS), *ITERATIONS]:
        log.prompt("Go on.")
        log.reply("Going on.", usage=each)
    together, *apart = column(ask("turns"), "cost")
    assert together == pytest.approx(sum(apart), abs=1e-4)
    assert min(apart) > 0.05


@pytest.mark.parametrize("setting", [f"{MODEL}[1m]", "sonnet[1m]"])
def test_window_is_a_million_when_only_the_settings_say_so(log, ask, home, setting):
    # https://github.com/graykode/abtop/issues/109
    exchange(log, "Hello.", "Hello.", 150_000)
    assert ask("show")["window"] == 200_000
    (home / ".claude" / "settings.json").write_text(json.dumps({"model": setting}))
    shown = ask("show")
    assert (shown["total"] / shown["window"], shown["window_source"]) == (0.15, "agent")


def test_turn_larger_than_the_usual_window_is_not_over_full(log, ask, home):
    exchange(log, "Hello.", "Hello.", 250_000)
    shown = ask("show")
    assert (shown["window"], shown["window_source"]) == (1_000_000, "guess")
    text = succeed("show", log.install(home)).out
    assert "guess" in text
    assert "125" not in text


def test_window_can_be_overridden(log, ask):
    exchange(log, "Hello.", "Hello.", 250_000)
    shown = ask("show", "--window", 500_000)
    assert (shown["window"], shown["window_source"]) == (500_000, "flag")


def tool_of(name, tokens):
    return tool(name, filler(tokens - count(json.dumps(tool(name, "")))))


def test_overhead_of_having_tools_is_not_charged_to_each_tool(log, ask):
    # https://github.com/anthropics/claude-code/issues/16466
    log.prompt("Hi")
    log.prompt_snapshot([], [*(tool_of(name, 50) for name in "abcdefghi"), tool_of("z", 550)])
    log.reply("Hello.", usage=usage(1_300))
    shown = ask("show")
    *small, large = (part["tokens"] for part in parts(shown, "tools"))
    assert small == pytest.approx([50] * 9, rel=0.1)
    assert large / small[0] == pytest.approx(11, rel=0.1)
    assert sum(shown["kinds"].values()) == 1_300
    assert shown["kinds"]["unseen"] == pytest.approx(300, rel=0.2)


def test_skill_listing_is_counted_once_and_the_rest_is_unseen(log, ask):
    # https://github.com/anthropics/claude-code/issues/48269
    log.prompt(filler(10))
    log.skill_listing({"deploy": filler(2_000)})
    log.reply("Hello.", usage=usage(20_000))
    shown = ask("show")
    kinds = shown["kinds"]
    assert kinds["skills"] == pytest.approx(2_000, rel=0.02)
    assert 10 <= kinds["prompt"] <= 10 + FRAMING
    assert kinds["unseen"] == pytest.approx(17_990, abs=60)
    assert "history" not in kinds
    assert sum(part["tokens"] for part in shown["parts"]) == sum(kinds.values()) == 20_000


def test_path_rule_counts_only_from_the_request_after_its_injection(log, ask, tmp_path):
    # https://github.com/anthropics/claude-code/issues/93094
    log.cwd = str(tmp_path)
    rules = tmp_path / ".claude" / "rules"
    rules.mkdir(parents=True)
    (rules / "a.md").write_text("---\npaths: src/**\n---\nKeep functions short.\n")
    (rules / "b.md").write_text("---\npaths: docs/**\n---\nKeep pages short.\n")
    exchange(log, "Hello.", "Hello.")
    log.prompt("Read the app.")
    log.read("src/app.py", "print(1)", usage=usage(1_100))
    log.nested_memory(".claude/rules/a.md", "Keep functions short.\n", ["src"])
    log.reply("It prints 1.", usage=usage(1_300))
    exchange(log, "Thanks.", "Welcome.", 1_400)

    shown = [ask("show", "--turn", turn, "--text") for turn in (1, 2, 3, 4)]
    listed = [[(part["path"], part["entered"]) for part in parts(each, "rules")] for each in shown]
    assert listed == [[], [], [(".claude/rules/a.md", 3)], [(".claude/rules/a.md", 3)]]
    assert not any("Keep pages short" in json.dumps(each) for each in shown)


@pytest.mark.parametrize("second", ["/home/dev/.claude/CLAUDE.md", "/mnt/dev/.claude/CLAUDE.md"])
def test_instruction_file_sent_twice_is_counted_twice_and_flagged(log, ask, second):
    # https://github.com/anthropics/claude-code/issues/26822
    text = filler(500)
    log.prompt("Hello.")
    log.instructions({"/home/dev/.claude/CLAUDE.md": text})
    log.reply("Hello.", usage=usage(1_000))
    log.prompt("Again.")
    log.instructions({second: text})
    log.reply("Hello.", usage=usage(1_600))

    once, twice = ask("show", "--turn", 1), ask("show", "--turn", 2)
    copies = parts(twice, "instructions")
    assert [part["tokens"] for part in copies] == pytest.approx([500, 500], abs=FRAMING)
    assert len({part["id"] for part in copies}) == 2
    assert not any("CLAUDE.md" in warning for warning in once["warnings"])
    assert any("CLAUDE.md" in warning for warning in twice["warnings"])


def test_one_file_loaded_by_two_paths_is_counted_twice_and_flagged(log, ask):
    # https://github.com/anthropics/claude-code/issues/94463
    paths = [".claude/rules/style.md", "pkg/.claude/rules/style.md"]
    log.prompt("Hello.")
    log.instructions(dict.fromkeys(paths, filler(500)))
    log.reply("Hello.", usage=usage(1_600))
    shown = ask("show")
    copies = {part["path"]: part["tokens"] for part in parts(shown, "instructions")}
    assert copies == pytest.approx(dict.fromkeys(paths, 500), abs=FRAMING)
    assert any("style.md" in warning for warning in shown["warnings"])


def test_projects_that_share_a_log_folder_find_only_their_own_sessions(home, tmp_path):
    # https://github.com/OpenLAIR/dr-claw/pull/207
    projects = {"cat": tmp_path / "猫" / "my_app.v2", "dog": tmp_path / "犬" / "my_app.v2"}
    folders = set()
    for name, project in projects.items():
        project.mkdir(parents=True)
        log = ClaudeLog(cwd=project, session_id=name)
        exchange(log, f"Feed the {name}.", "Fed.")
        folders.add(log.install(home).parent)
    assert len(folders) == 1

    for name, project in projects.items():
        found = succeed("sessions", "--json", cwd=project).json["sessions"]
        assert [(each["id"], each["cwd"]) for each in found] == [(name, str(project))]
        assert said(succeed("show", "--text", "--json", cwd=project).json) == [f"Feed the {name}."]


@pytest.mark.parametrize(
    "command",
    ["show --text --json", "show --text", "cat", "cat --format request", "turns --count --json"],
)
def test_lone_surrogate_is_replaced_or_escaped(log, home, command):
    # https://github.com/topoteretes/cognee-integrations/issues/275
    log.prompt("Explain before\ud83dafter")
    log.call("Bash", {"command": "cat notes"}, "left\ud83dright", usage=usage(1_000))
    log.reply("Half an emoji.", usage=usage(1_100))
    path = log.install(home)
    assert rb"left\ud83dright" in path.read_bytes()

    name, *flags = command.split()
    out = succeed(name, path, *flags).out
    start, end = ("before", "after") if name == "turns" else ("left", "right")
    assert re.search(rf"{start}(\ufffd|\\+ufffd|\\+ud83d|\?){end}", out)


def test_huge_log_is_read_in_bounded_memory(log, home):
    # https://github.com/ccusage/ccusage/issues/1151
    exchange(log, "one\u2028two", "Two lines.")
    path = log.install(home)
    # Imports and the vocabulary are loaded before memory is traced.
    succeed("show", path, "--json")
    snapshot = json.dumps({"type": "file-history-snapshot", "snapshot": "x" * 100_000}) + "\n"
    path.write_bytes((snapshot * 400 + log.text() + '{"type":"user","mess').encode())

    tracemalloc.start()
    try:
        shown = succeed("show", path, "--text", "--json").json
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (shown["turns"], shown["reported"], said(shown)) == (1, 1_000, ["one\u2028two"])
    assert any("line 403" in warning for warning in shown["warnings"])
    assert len(snapshot) < peak < path.stat().st_size / 8


def test_half_written_line_is_reported_once_the_log_has_gone_on(log, home):
    exchange(log, "one\u2028two", "Two lines.")
    path = log.install(home)
    path.write_bytes(path.read_bytes() + b'{"type":"user","mess\n')
    exchange(log, "Go on.", "Going on.", 1_100)
    report = succeed("turns", log.append(path), "--json").json
    assert column(report, "reported") == [1_000, 1_100]
    [warning] = report["warnings"]
    assert re.search(r"(line |:)3\b", warning)


def test_rewound_prompt_leaves_the_history_but_not_the_bill(log, ask):
    # https://github.com/backnotprop/plannotator/pull/1141
    long_prompt = filler(5_000)
    first_reply = exchange(log, "Prompt 1.", "Reply 1.", 1_000)
    exchange(log, long_prompt, "Reply 2.", 6_020)
    log.rewind(first_reply)
    exchange(log, "Prompt 3.", "Reply 3.", 1_020)

    third = ask("show", "--turn", 3, "--text")
    assert said(third) == ["Prompt 1.", "Reply 1.", "Prompt 3."]
    assert min(part["tokens"] for part in third["parts"]) >= 0
    assert sum(third["kinds"].values()) == 1_020
    assert said(ask("show", "--turn", 2, "--text")) == ["Prompt 1.", "Reply 1.", long_prompt]
    turns = ask("turns")
    assert column(turns, "parent") == [None, 1, 1]
    first, rewound, _ = column(turns, "cost")
    assert rewound > 5 * first > 0


def noisy_png(width, height):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + zlib.crc32(name + data).to_bytes(4)

    noise = random.Random(0)
    rows = b"".join(b"\0" + noise.randbytes(width) for _ in range(height))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def test_image_is_estimated_from_its_pixels(log, ask):
    # https://github.com/google-gemini/gemini-cli/issues/17923
    data = base64.b64encode(noisy_png(1_000, 750)).decode()
    assert len(data) > 1_000_000
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
    log.prompt("Look at this.")
    log.call("Read", {"file_path": log.absolute("shot.png")}, [image], usage=usage(1_000))
    log.reply("It is noise.", usage=usage(2_100))
    from_tools = [part for part in ask("show")["parts"] if part["origin"] == "tool"]
    largest = max(from_tools, key=lambda part: part["tokens"])
    assert sum(part["tokens"] for part in from_tools) == pytest.approx(1_000, rel=0.05)
    assert largest["basis"] == "estimated"


def compact_twice(log):
    """The second /compact writes the oldest history again, and goes on from the copy."""
    old_reply = exchange(log, "Prompt 1.", "Reply 1.", 9_000)
    old_history = list(log.records)
    log.compaction("First summary.", trigger="manual", pre_tokens=9_010)
    last_reply = exchange(log, "Prompt 2.", "Reply 2.", 2_000)
    log.records += old_history
    hook = log.record("system", subtype="stop_hook_summary", parentUuid=old_reply)
    preserved = [last_reply, hook]
    log.compaction("Second summary.", trigger="manual", pre_tokens=2_010, preserved=preserved)
    exchange(log, "Prompt 3.", "Reply 3.", 1_500)


def test_history_written_again_by_a_second_compaction_counts_once(log, ask):
    # https://github.com/anthropics/claude-code/issues/92089
    compact_twice(log)
    turns = ask("turns")
    assert column(turns, "reported") == [9_000, 2_000, 1_500]
    assert column(turns, "compacted") == [False, True, True]
    last = ask("show", "--text")
    assert said(last) == ["Reply 2.", "Prompt 3."]
    summary = "".join(part["text"] for part in parts(last, "summary"))
    assert "Second summary." in summary
    assert "First summary." not in summary


def test_stale_parent_of_a_second_compaction_orphans_no_turn(log, ask):
    # https://github.com/anthropics/claude-code/issues/92849
    compact_twice(log)
    assert said(ask("show", "--turn", 2, "--text")) == ["Prompt 2."]
    assert column(ask("turns"), "parent") == [None, 1, 2]


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_long_mcp_name_does_not_run_into_its_count(log, ask, home, monkeypatch, columns):
    # https://github.com/anthropics/claude-code/issues/25223
    name = "mcp__warehouse__" + "list_all_open_purchase_orders_" * 4 + "v2"
    log.prompt("Hi")
    log.prompt_snapshot(["Be brief."], [tool(name, filler(700)), tool("Read", filler(100))])
    log.reply("Hello.", usage=usage(1_200))
    tokens = parts(ask("show"), "tools")[0]["tokens"]

    monkeypatch.setenv("COLUMNS", str(columns))
    lines = succeed("show", log.install(home)).out.splitlines()
    rows = [line for line in lines if "mcp__" in line or "warehouse" in line]
    assert any(re.search(rf"\s~?{tokens}(\s|$)", row) for row in rows)
    assert max(map(len, rows)) <= columns
