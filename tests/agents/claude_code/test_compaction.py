"""A second compaction neither repeats nor orphans a turn."""

from tests.agents.claude_code.support import column, exchange, parts, said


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
