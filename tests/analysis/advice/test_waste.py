import pytest

from ctxscope.analysis.advice import run_rules
from fixtures.claude_log import Call, ClaudeLog, Result, tool, usage
from tests.support.documents import busy_log, open_session, say

RULEBOOK = "\n".join(f"- Keep module {n} free of import cycles." for n in range(30))


def source(lines, start=0):
    return "\n".join(f"total_{n} = price({n}) * quantity" for n in range(start, start + lines))


def started():
    log = ClaudeLog()
    log.prompt("Fix the totals.")
    return log


def edit(log, path, result="Updated."):
    log.call("Edit", {"file_path": log.absolute(path)}, result)


@pytest.fixture
def advise(tmp_path):
    def advise(log, more=1, turn=-1):
        for _ in range(more):
            say(log, "Go on.")
        session = open_session(log, tmp_path)
        return list(run_rules.advise(session, session.document(turn)).findings)

    return advise


def test_an_ordinary_session_gets_no_finding(advise):
    assert advise(busy_log()) == []


def test_repeats_of_one_file_make_one_finding(advise):
    log = started()
    log.read("a.py", source(200))
    log.read("a.py", source(200))
    log.read("a.py", source(50, start=20), offset=21)
    (found,) = advise(log, more=2)
    assert (found.rule, found.path, found.turn, found.turns) == ("repeated-read", "a.py", 3, 3)
    assert "twice" in found.message


@pytest.mark.parametrize(
    ("text", "offset"),
    [(source(200, start=200), 201), (source(200).replace("price(7)", "cost(7)"), None)],
    ids=["other lines", "changed on disk"],
)
def test_a_read_of_other_text_is_no_repeat(advise, text, offset):
    log = started()
    log.read("a.py", source(200))
    log.read("a.py", text, offset=offset)
    assert advise(log) == []


def test_a_repeat_costs_one_write_and_then_reads(advise, tmp_path):
    log = started()
    log.read("a.py", source(200), usage=usage(5, cache_write=1_000))
    log.read("a.py", source(200), usage=usage(5, cache_read=1_000, cache_write=4_000))
    log.reply("Read.", usage=usage(5, cache_read=5_000, cache_write=4_000))
    for _ in range(2):
        log.prompt("Go on.")
        log.reply("Done.", usage=usage(5, cache_read=9_000, cache_write=20))
    (found,) = advise(log, more=0)
    (part,) = [p for p in open_session(log, tmp_path).document(3).parts if p.id == found.part]
    assert (found.tokens, found.turns) == (part.tokens, 3)
    assert found.cost == pytest.approx(part.tokens * (3.75 + 2 * 0.30) / 1e6, rel=0.005)
    assert advise(log, more=0, turn=2) == []


def test_a_copy_is_stale_from_when_a_newer_one_joins_it(advise):
    log = started()
    log.read("a.py", source(200))
    edit(log, "a.py")
    log.read("a.py", source(201))
    (found,) = advise(log, more=2)
    assert (found.rule, found.turn, found.turns) == ("stale-read", 2, 2)


def test_a_look_at_the_edited_lines_leaves_nothing_stale(advise):
    log = started()
    log.read("a.py", source(200))
    edit(log, "a.py")
    log.read("a.py", source(100, start=20), offset=21)
    assert advise(log) == []


def test_a_failed_edit_changes_nothing(advise):
    log = started()
    log.read("a.py", source(200))
    edit(log, "a.py", Result("No match.", is_error=True))
    log.read("a.py", source(200))
    assert [found.rule for found in advise(log)] == ["repeated-read"]


def test_a_long_result_names_its_commands_arguments_only_in_the_evidence(advise):
    log = started()
    log.call("Bash", {"command": "make test DB=acme"}, source(800))
    (found,) = advise(log)
    assert (found.rule, found.evidence) == ("large-output", "make test DB=acme")
    assert found.message.startswith("`make test` returned")
    assert "on turn 2" in found.message
    assert "acme" not in found.message
    assert "tail" in found.fix


def test_a_subagent_is_not_told_to_use_a_subagent(advise):
    log = started()
    log.call("Task", {"subagent_type": "Explore", "prompt": "Look."}, source(800))
    (found,) = advise(log)
    assert found.message.startswith("The Explore subagent returned")
    assert found.fix.startswith("Ask the subagent for a short answer")


@pytest.mark.parametrize(("requests", "expected"), [(8, ["large-output"]), (7, [])])
def test_a_long_read_is_reported_once_it_has_stayed(advise, requests, expected):
    log = started()
    log.read("a.py", source(900))
    assert [found.rule for found in advise(log, more=requests)] == expected


def test_what_an_edit_prints_is_not_blamed(advise):
    log = started()
    edit(log, "a.py", source(800))
    assert advise(log) == []


def with_tools(*names):
    log = started()
    log.prompt_snapshot(["Be brief."], [tool(name, RULEBOOK) for name in names])
    return log


def test_a_server_that_is_never_called_is_reported_and_built_in_tools_are_not(advise):
    log = with_tools("Paint", "Draw", "mcp__db__query", "mcp__db__plan", "mcp__web__get")
    log.call("mcp__web__get", {}, "ok")
    (found,) = advise(log, more=3)
    assert (found.rule, found.turns) == ("unused-tool", 4)
    assert found.evidence == "mcp__db__query, mcp__db__plan"


def test_a_call_in_the_last_reply_counts_as_use(advise):
    log = with_tools("mcp__db__query", "mcp__db__plan")
    assert advise(log, more=3)
    log.prompt("Ask the database.")
    log.reply(calls=[Call("mcp__db__query", {})])
    assert advise(log, more=0) == []


def test_a_reply_that_only_names_the_tools_has_not_called_them(advise):
    log = with_tools("mcp__db__query", "mcp__db__plan")
    advise(log, more=3)
    log.prompt("Are you done?")
    log.reply("I did not need mcp__db__query or mcp__db__plan today.")
    assert [finding.rule for finding in advise(log, more=0)] == ["unused-tool"]


def test_a_tool_is_not_used_by_a_call_to_one_with_a_longer_name(advise):
    log = started()
    tools = [tool("mcp__db__get", RULEBOOK * 10), tool("mcp__db__get_row", RULEBOOK)]
    log.prompt_snapshot(["Be brief."], tools)
    assert advise(log, more=3)
    log.prompt("Ask the database.")
    log.reply(calls=[Call("mcp__db__get_row", {})])
    assert [found.evidence for found in advise(log, more=0)] == ["mcp__db__get"]


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("CLAUDE.md", RULEBOOK, "sent again with"),
        ("CLAUDE.md", f"{RULEBOOK}\n- Use tabs.", "the old version stayed"),
        ("lib/CLAUDE.md", RULEBOOK, "the same text"),
    ],
)
def test_a_second_copy_of_instructions_is_reported(advise, path, text, words):
    log = started()
    log.instructions({"CLAUDE.md": RULEBOOK})
    log.read("lib/a.py", "pass")
    log.nested_memory(path, text)
    (found,) = advise(log)
    assert (found.rule, found.path) == ("duplicate-instructions", path)
    assert words in found.message


def test_instructions_sent_anew_after_a_compaction_are_no_duplicate(advise):
    log = started()
    log.instructions({"CLAUDE.md": RULEBOOK})
    log.reply("Done.")
    log.compaction("Totals.", instructions={"CLAUDE.md": RULEBOOK})
    assert advise(log) == []


def cached():
    log = started()
    log.prompt_snapshot(["Be brief."], [tool("Read", "Reads.")])
    log.reply("Done.", usage=usage(5, cache_write=40_000))
    return log


def miss(log):
    log.prompt("Go on.")
    log.reply("Done.", usage=usage(5, cache_write=40_100))
    return log


def test_a_break_that_outlasts_the_cache_is_priced(advise):
    log = cached()
    log.wait(1_800)
    (found,) = advise(miss(log), more=0)
    assert (found.rule, found.turn, found.tokens) == ("cache-break", 2, 40_000)
    assert found.cost == pytest.approx(40_000 * (3.75 - 0.30) / 1e6)


def test_a_change_of_model_breaks_the_cache(advise):
    log = cached()
    log.model = "claude-opus-4-6"
    (found,) = advise(miss(log), more=0)
    assert "the model changed" in found.message


def test_a_skill_that_switched_the_model_is_named(advise):
    log = cached()
    log.call("Skill", {"skill": "review"}, "Launching skill: review")
    log.prompt("Base directory for this skill: /home/dev/skills/review\n\nReview.", isMeta=True)
    log.model = "claude-opus-4-6"
    (found,) = advise(miss(log), more=0)
    assert "The skill review switched the model to claude-opus-4-6 on turn 3" in found.message


def test_a_new_tool_breaks_the_cache(advise):
    log = cached()
    log.prompt("Connect.")
    log.prompt_snapshot(["Be brief."], [tool("Read", "Reads."), tool("mcp__db__query", "Asks.")])
    (found,) = advise(miss(log), more=0)
    assert "mcp__db__query was added" in found.message


def test_misses_that_nobody_could_avoid_are_priced_under_a_rule_of_their_own(advise):
    unexplained, paused = cached(), cached()
    paused.wait(360)
    for log in (unexplained, paused):
        (found,) = advise(miss(log), more=0)
        assert (found.rule, found.severity, found.turn) == ("cache-miss", "note", 2)
        assert found.cost == pytest.approx(40_000 * (3.75 - 0.30) / 1e6)


def test_a_compaction_is_not_blamed_on_the_pause_before_it(advise):
    log = cached()
    log.wait(1_800)
    log.compaction("Totals.")
    assert "cache-break" not in [found.rule for found in advise(miss(log), more=0)]


def reread():
    log = started()
    log.read("a.py", source(300))
    log.reply("Read.")
    log.compaction("Totals.")
    log.read("a.py", source(300))
    return log


def test_a_file_read_again_after_a_compaction_is_reported(advise):
    (found,) = advise(reread())
    assert (found.rule, found.path, found.turn) == ("reread-after-compaction", "a.py", 4)


def test_a_file_read_again_in_order_to_edit_it_is_not(advise):
    log = reread()
    edit(log, "a.py")
    assert advise(log) == []
