import pytest

from ctxscope.analysis.compaction import forecast
from ctxscope.analysis.history import follow_branch
from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import busy_log, chat, open_session, say

RULE = "Never touch the lock file."


def forecast_of(log, folder, turn=-1, pins=()):
    session = open_session(log, folder)
    document = session.document(turn)
    return forecast(session, document, follow_branch(session, document.turn, pins))


def fates(result):
    return {outcome.part.label: outcome.fate for outcome in result.part_fates}


def test_each_part_gets_the_agents_fate_and_the_reply_is_listed_too(tmp_path):
    found = fates(forecast_of(busy_log(), tmp_path, 2))
    assert found["System prompt"] == found["b.py"] == found["Call: Read b.py"] == "kept"
    assert found["CLAUDE.md"] == found["Skill: deploy"] == "reloaded"
    assert found["a.sql"] == "maybe"
    assert found[".claude/rules/sql.md"] == found["Bash ls"] == "summarised"


def test_older_client_keeps_no_round(tmp_path):
    found = fates(forecast_of(busy_log(version="2.1.39"), tmp_path, 2))
    assert found["Call: Read b.py"] == "summarised"


def test_typed_and_path_rules_are_at_risk_but_reloaded_ones_are_not(tmp_path):
    risks = forecast_of(busy_log(), tmp_path, 2).at_risk
    assert [(risk.directive.text, risk.returns_on) for risk in risks] == [
        (RULE, None),
        ("Always name columns.", "**/*.sql"),
    ]


def test_typed_rule_that_an_instruction_file_repeats_is_safe(tmp_path):
    log = ClaudeLog()
    log.instructions({"CLAUDE.md": "- **Never** touch the lock file"})
    say(log, RULE)
    assert forecast_of(log, tmp_path).at_risk == ()


def test_rule_is_lost_at_the_compaction_whose_summary_stops_quoting_it(tmp_path):
    log = chat(RULE)
    log.compaction("The user said “never touch the  lock file”. Work goes on.")
    say(log, "go on")
    assert [risk.directive.text for risk in forecast_of(log, tmp_path).at_risk] == [RULE]
    log.compaction("Tests pass. The lock file should be left alone.")
    say(log, "go on", size=4_000)
    result = forecast_of(log, tmp_path)
    first, second = result.past
    assert (first.lost, result.at_risk) == ((), ())
    assert (second.turn, second.before, second.after) == (3, 5_000, 4_000)
    (loss,) = second.lost
    assert (loss.directive.turn, loss.nearest) == (1, "The lock file should be left alone.")


def test_pinned_sentence_is_followed_like_a_directive(tmp_path):
    log = chat("The staging port is 8443.", "go on")
    assert forecast_of(log, tmp_path).at_risk == ()
    (risk,) = forecast_of(log, tmp_path, pins=["staging PORT is 8443"]).at_risk
    assert (risk.directive.turn, risk.directive.typed) == (1, True)


def test_turns_left_follow_the_recent_growth(tmp_path):
    log = ClaudeLog()
    for size in (100_000, 110_000, 120_000):
        say(log, "more", size)
    result = forecast_of(log, tmp_path)
    assert (result.headroom, result.turns_left) == (47_000, 4)


def test_expected_size_is_what_stays_plus_a_summary(tmp_path):
    log = ClaudeLog()
    log.prompt("go")
    log.call("Bash", {"command": "cat big"}, "word " * 30_000, usage=usage(20_000))
    log.reply("Done.", usage=usage(50_100))
    result = forecast_of(log, tmp_path)
    assert result.old_results > 25_000
    assert result.expected == pytest.approx(20_000 + result.summary, rel=0.25)
