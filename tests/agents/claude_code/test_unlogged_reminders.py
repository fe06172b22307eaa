"""Older clients send reminders whose wording, or whose whole record, is not in the log."""

import pytest

from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import load, only
from tests.tokens.support import needs_ctok


def working(version, calls, size=lambda n: 20_000 + n):
    log = ClaudeLog(version=version, rendered=False)
    log.prompt("Build it.")
    for n in range(calls):
        log.call("Bash", {"command": "make"}, "built", usage=usage(size(n)))
    return log


def finished(log, folder):
    log.reply("Done.", usage=usage(40_000))
    return load(log, folder).document()


def inferred(document):
    return [(part.label, part.entered) for part in document.parts if "(inferred)" in part.label]


@needs_ctok
@pytest.mark.parametrize(
    ("attachment", "version", "tokens"),
    [
        ({"type": "output_style", "style": "Explanatory"}, "2.1.126", 30),
        ({"type": "task_reminder", "content": []}, "2.1.126", 110),
        ({"type": "task_reminder", "content": []}, "2.1.143", 98),
        ({"type": "hook_success", "hookEvent": "PreToolUse", "content": "ok"}, "2.1.126", 0),
    ],
)
def test_a_record_with_no_text_has_the_size_that_the_client_sends(
    tmp_path, attachment, version, tokens
):
    plain = finished(working(version, 1), tmp_path)
    log = working(version, 1)
    log.attachment(attachment)
    document = finished(log, tmp_path)
    assert document.counted - plain.counted == tokens
    assert {part.basis for part in document.parts if part.kind == "reminders"} <= {"estimated"}


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("2.0.76", [("To-do reminder (inferred)", turn) for turn in (8, 11)]),
        ("2.1.39", [("Task reminder (inferred)", 11)]),
        ("2.1.126", []),
    ],
)
def test_reminders_with_no_record_follow_the_clients_schedule(tmp_path, version, expected):
    assert inferred(finished(working(version, 12), tmp_path)) == expected


def test_using_the_tool_puts_the_reminder_off_and_fills_its_list(tmp_path):
    log = working("2.1.39", 5)
    log.call(
        "TodoWrite",
        {"todos": [{"content": "Add the tax", "status": "pending"}]},
        "ok",
        usage=usage(21_000),
    )
    for n in range(10):
        log.call("Bash", {"command": "make"}, "built", usage=usage(22_000 + n))
    document = finished(log, tmp_path)
    assert inferred(document) == [("To-do reminder (inferred)", 17)]
    assert "[1. [pending] Add the tax]" in only(document, label="To-do reminder (inferred)").text


def test_inference_never_looks_at_the_usage(tmp_path):
    steady, wild = (
        finished(working("2.1.39", 25, size), tmp_path)
        for size in (lambda n: 9_000, lambda n: 9_000 + 2_000 * n)
    )
    assert steady.counted == wild.counted and len(inferred(steady)) == 2


def test_the_explanatory_styles_mark_implies_its_reminder(tmp_path):
    log = working("2.1.81", 1)
    log.reply("`★ Insight ─────`\nMake is old.", usage=usage(21_000))
    log.prompt('<teammate-message teammate_id="a">Done.</teammate-message>')
    assert [turn for _, turn in inferred(finished(log, tmp_path))] == [1, 2]
