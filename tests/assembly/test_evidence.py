"""What a log shows beats what ctxscope expects, and ctxscope says when it cannot know."""

import pytest

from fixtures.claude_log import ClaudeLog, usage
from tests.agents.codex.logs import Rollout
from tests.support.documents import load, say
from tests.support.repositories import write
from tests.support.running import run


def compacting(at, *, before=100_000, idle=0, trigger="auto"):
    log = ClaudeLog(model="claude-opus-5-6", version="2.1.358")
    say(log, "one", before)
    log.wait(idle)
    log.compaction("So far.", pre_tokens=at, trigger=trigger)
    say(log, "two", 20_000)
    return log


@pytest.mark.parametrize(
    ("log", "threshold"),
    [
        (compacting(150_000), 150_000),
        (compacting(360_000), 367_000),
        (compacting(500_000), 367_000),
        (compacting(150_000, trigger="manual"), 367_000),
        (compacting(150_000, idle=7_200), 367_000),
        (compacting(150_000, before=300_000), 367_000),
    ],
)
def test_an_automatic_compaction_far_below_the_threshold_moves_it(tmp_path, log, threshold):
    document = load(log, tmp_path).document()
    assert document.threshold == threshold
    assert any("threshold" in warning for warning in document.warnings) is (threshold != 367_000)


def test_a_session_that_outgrows_the_threshold_disproves_it(tmp_path):
    log = ClaudeLog(model="claude-opus-5-6", version="2.1.358")
    say(log, "one", 500_000), say(log, "two", 600_000)
    assert load(log, tmp_path).document().threshold is None
    log.compaction("So far.", pre_tokens=620_000)
    assert load(log, tmp_path).document().threshold == 620_000


@pytest.mark.parametrize(
    ("version", "warnings"), [("0.177.3", 0), ("0.99.0", 0), ("0.200.1-alpha", 1)]
)
def test_a_newer_client_gets_one_warning_with_both_versions(tmp_path, version, warnings):
    shown = run(
        "show", Rollout(cli_version=version).exchange("one", 900).write(tmp_path), "--json"
    ).json
    assert (
        sum("0.200.1 is newer than 0.177.3" in warning for warning in shown["warnings"]) == warnings
    )
    assert (len(shown["warnings"]), shown["client_version"]) == (
        warnings,
        version.partition("-")[0],
    )


def test_a_turn_with_no_usage_keeps_its_parents_unseen_tokens_as_an_estimate(tmp_path):
    log = ClaudeLog()
    say(log, "one", 20_000)
    log.prompt("two")
    log.reply("Done.", usage=usage(0))
    session = load(log, tmp_path)
    parent, document = session.document(1), session.document(2)
    assert document.kinds["unseen"] == parent.kinds["unseen"]
    assert (document.reported, document.total_basis) == (None, "estimated")
    assert document.total == sum(part.tokens for part in document.parts) > 20_000


def test_instruction_files_on_disk_explain_some_of_the_unseen_head(tmp_path):
    write(tmp_path, {"shop/CLAUDE.md": "Use tabs. " * 100})
    log = ClaudeLog(version="2.1.39", cwd=tmp_path / "shop")
    log.prompt("one")
    log.reply("Done.", thinking="Let me see.", usage=usage(20_000))
    say(log, "two", 20_100)
    shown = run("show", log.write(tmp_path / "s.jsonl"), "--json").json
    preamble, file, _ = shown["parts"][:3]
    assert (preamble["tokens"], file["label"]) == (400, "CLAUDE.md, as it is on disk today")
    assert (file["kind"], file["basis"]) == ("unseen", "estimated")
    assert shown["counted"] + shown["kinds"]["unseen"] == shown["total"] == 20_100
    assert 0 < shown["thinking"] < shown["kinds"]["history"]
