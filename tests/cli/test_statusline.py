import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxscope.assembly import saved_status
from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import busy_log, say
from tests.support.running import run

CODE = "\n".join(f"total_{n} = price({n}) * quantity" for n in range(400))


def line(path, *flags, **event):
    given = json.dumps({"transcript_path": str(path), **event})
    return run("statusline", *flags, stdin=given).out.replace("~", "").strip()


class Running:
    """A session whose usage grows by more than the text that is added."""

    def __init__(self, path, **options):
        self.log, self.size, self.path = ClaudeLog(**options), 30_000, path
        self.log.prompt("Fix the totals.")
        self.log.reply("Yes.", usage=usage(0, cache_write=self.size))
        self.log.prompt("Go on.")
        self.log.write(path)

    def usage(self):
        self.size += 7_000
        return usage(0, cache_read=self.size - 7_000, cache_write=7_000)

    def read(self):
        self.log.read(f"src/part_{self.size % 3}.py", CODE, usage=self.usage())

    def test(self):
        self.log.call("Bash", {"command": "cd web && npm test"}, CODE, usage=self.usage())

    def rule(self):
        self.log.prompt(f"rule: never touch table {self.size}")
        self.log.reply("Noted.", usage=self.usage())

    def compact(self):
        self.log.compaction("The totals are being fixed.")
        self.size = 30_000

    def rewind(self):
        self.log.rewind(self.log.records[2]["uuid"])
        self.size = 30_000
        self.log.reply("Again.", usage=self.usage())

    def switch(self):
        self.log.model = "claude-opus-4-6"
        self.read()

    def line(self, *flags):
        return line(self.log.append(self.path), *flags)


def test_the_line_gives_use_and_room_in_the_agents_window(tmp_path):
    log = busy_log()
    say(log, "more", size=150_000)
    path = log.write(tmp_path / "s.jsonl")
    assert line(path).startswith("context 150k/200k (75%) · 17k to compaction")
    window = {"context_window_size": 1_000_000}
    assert "150k/1M (15%)" in line(path, context_window=window)
    window["current_usage"] = {"input_tokens": 0}
    assert "just compacted" in line(path, context_window=window)


def test_before_the_first_request(tmp_path):
    assert line(tmp_path / "not-yet.jsonl") == "context: no request yet"
    assert line(tmp_path / "not-yet.jsonl", "--segments", "cache") == ""


def test_the_largest_part_is_one_that_the_user_can_act_on(tmp_path):
    session = Running(tmp_path / "s.jsonl")
    session.test()
    session.rule()
    assert session.line("--segments", "largest").startswith("tool output 1")
    assert "(npm test " in session.line("--segments", "largest")


def test_a_cold_cache_is_priced_before_and_after_it_expires(tmp_path):
    now = datetime.now(UTC)
    fresh = Running(tmp_path / "fresh.jsonl", start=now)
    expires = (now + timedelta(minutes=5, seconds=2)).astimezone()
    assert fresh.line("--segments", "cache") == f"cold cache $0.11 after {expires:%H:%M}"
    old = Running(tmp_path / "old.jsonl", start=now - timedelta(minutes=6))
    assert old.line("--segments", "cache") == "cache expired, next turn $0.11"


def test_rules_are_at_risk_until_an_instruction_file_holds_them(tmp_path):
    session = Running(tmp_path / "s.jsonl")
    assert session.line("--segments", "rules") == ""
    session.rule()
    assert session.line("--segments", "rules,context").startswith("1 rule at risk · context 37k")
    session.log.instructions({"CLAUDE.md": "never touch table 30000"})
    session.read()
    assert session.line("--segments", "rules") == ""


def test_an_unknown_segment_is_named():
    ran = run("statusline", "demo", "--segments", "context,weather")
    assert ran.code == 2
    assert "context,largest,room,cache,rules" in ran.err


def test_a_growing_log_is_not_read_again(tmp_path, monkeypatch):
    session = Running(tmp_path / "s.jsonl")
    session.line()
    monkeypatch.setattr(
        saved_status, "_from_the_whole_log", lambda *_: pytest.fail("read the whole log")
    )
    for size in (37, 44, 51):
        session.read()
        assert session.line().startswith(f"context {size}k/")


def test_a_rewritten_log_is_read_again(tmp_path):
    session = Running(tmp_path / "s.jsonl")
    session.read()
    session.line()
    session.path.write_text(session.path.read_text().replace(":7000", ":9000") + "\n")
    assert line(session.path).startswith("context 39k/")


STEPS = st.sampled_from(["read", "read", "test", "rule", "compact", "rewind", "switch"])


@settings(max_examples=15)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=3), max_size=5))
def test_a_saved_state_never_changes_the_line(tmp_path_factory, bursts):
    folder = tmp_path_factory.mktemp("status")
    session = Running(folder / "s.jsonl")
    for at, burst in enumerate(bursts):
        for step in burst:
            getattr(session, step)()
        advanced = session.line()
        copy = folder / f"copy-{at}.jsonl"
        copy.write_bytes(session.path.read_bytes())
        assert advanced == line(copy)


def test_a_growing_log_is_answered_without_the_parser_or_the_reports(tmp_path):
    script = (
        "import sys; from ctxscope.__main__ import run; sys.argv[1:] = ['statusline']; run();"
        "slow = {'click', 'rich', 'ctxscope.assembly.open', 'ctxscope.analysis.directives'};"
        "print(sorted(slow & set(sys.modules)))"
    )
    session = Running(tmp_path / "s.jsonl")
    event = json.dumps({"transcript_path": str(session.path)})
    for _ in range(2):
        session.read()
        session.log.append(session.path)
        done = subprocess.run(
            [sys.executable, "-c", script], input=event.encode(), capture_output=True
        )
    assert done.stdout.decode().replace("~", "").splitlines() == [line(session.path), "[]"]
