"""Real logs can be huge, half written, cut inside a character or in a shared folder."""

import json
import re
import tracemalloc

import pytest

from fixtures.claude_log import ClaudeLog, tool, usage
from tests.agents.claude_code.support import (
    column,
    exchange,
    filler,
    parts,
    said,
    succeed,
)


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
