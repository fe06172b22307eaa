"""Each part is counted when it was sent, and as often."""

import base64
import json
import random
import struct
import zlib

import pytest

from fixtures.claude_log import tool, usage
from tests.agents.claude_code.support import (
    FRAMING,
    count,
    exchange,
    filler,
    parts,
)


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
