import pytest

from ctxscope.analysis.dilution import measure_dilution
from ctxscope.analysis.history import follow_branch
from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import busy_log, chat, open_session, say

RULE = "Never touch the lock file."


def statuses(log, folder, turn=-1, pins=()):
    session = open_session(log, folder)
    document = session.document(turn)
    return measure_dilution(session, document, follow_branch(session, document.turn, pins)).statuses


def test_typed_come_first_and_a_lost_one_has_no_index(tmp_path):
    log = busy_log()
    say(log, "Always write tests first.")
    found = statuses(log, tmp_path)
    assert [(each.directive.text, each.state) for each in found] == [
        (RULE, "lost"),
        ("Always write tests first.", "present"),
        ("Always name columns.", "lost"),
        ("Use tabs.", "present"),
        ("Run make test.", "present"),
    ]
    assert (found[0].presence, found[0].loss.turn) == (None, 3)


def test_appended_tokens_add_to_tokens_since_and_thin_the_share(tmp_path):
    log = chat(RULE)
    say(log, "more " * 50, size=9_000)
    first, second = (statuses(log, tmp_path, turn)[0].presence for turn in (1, 2))
    assert second.last.since - first.last.since == 4_000
    assert second.last.before + second.last.tokens + second.last.since == 9_000
    assert second.share == pytest.approx(first.share * 5 / 9)
    assert (second.turns_since, second.middle, first.middle) == (1, True, False)


def test_another_copy_is_the_one_measured_and_never_raises_the_index(tmp_path):
    def presence(last_prompt):
        log = chat(RULE)
        say(log, "filler " * 3_000, size=9_000)
        say(log, last_prompt, size=9_020)
        return statuses(log, tmp_path)[0].presence

    once, twice = presence("go on"), presence(RULE.lower())
    assert (once.copies, twice.copies, twice.turns_since) == (1, 2, 0)
    assert twice.index < once.index


def test_line_is_that_of_the_saved_file_with_its_front_matter(tmp_path):
    saved = "---\ntitle: x\n---\n\n# Rules\n\n<!-- why -->\n\nUse tabs.\n"
    (tmp_path / "CLAUDE.md").write_text(saved)
    log = ClaudeLog(cwd=tmp_path)
    log.instructions({"CLAUDE.md": "# Rules\n\nUse tabs."})
    say(log, "hi")
    assert statuses(log, tmp_path)[0].directive.line == 9
    (tmp_path / "CLAUDE.md").write_text("Edited since.\n")
    assert statuses(log, tmp_path)[0].directive.line == 3


def test_rewound_rule_is_not_on_the_branch_and_an_unknown_pin_says_so(tmp_path):
    log = ClaudeLog()
    start = say(log, "hi")
    say(log, RULE)
    log.rewind(start)
    say(log, "hello again")
    assert [status.state for status in statuses(log, tmp_path, pins=["nowhere"])] == ["never"]


def test_guessed_window_gives_no_index(tmp_path):
    log = ClaudeLog(model="house-model")
    log.prompt(RULE)
    log.reply("ok", usage=usage(9_000))
    assert statuses(log, tmp_path)[0].presence.index is None
