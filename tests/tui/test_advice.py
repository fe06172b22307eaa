import pytest

from ctxscope.analysis.advice.run_rules import advise
from ctxscope.assembly.open import open_ref
from fixtures.claude_log import ClaudeLog, usage
from tests.tui.driver import using
from tests.tui.story import CODE, PLAIN_COUNT, project, story

pytestmark = pytest.mark.anyio


def read_twice_then_compacted(folder):
    log = ClaudeLog()
    log.prompt("Fix the totals.")
    log.read("src/totals.py", CODE, usage=usage(900))
    log.read("src/totals.py", CODE, usage=usage(3000))
    log.reply("Fixed.", usage=usage(5100))
    log.compaction("The totals are fixed.")
    log.prompt("Thanks.")
    log.reply("Welcome.", usage=usage(900))
    return open_ref(str(log.write(folder / "twice.jsonl")), PLAIN_COUNT).session


async def test_a_row_leads_to_its_part_on_an_earlier_turn_and_the_list_stays(tmp_path, size):
    session = read_twice_then_compacted(tmp_path)
    finding = advise(session, session.document()).findings[0]
    async with using(session, size) as user:
        await user.press("6")
        assert "Fix: " in user.screen
        await user.press("enter")
        assert user.app.navigator.view.document.turn == finding.turn < len(session.turns)
        assert [part.id for part in user.row.parts] == [finding.part]
        await user.press("6")
        assert "? repeated-read" in user.screen


async def test_a_fault_in_a_file_leads_to_that_file_and_notes_are_folded(tmp_path):
    root = project(tmp_path)
    with (root / "CLAUDE.md").open("a") as notes:
        notes.write("- Write clean code.\n")
    async with using(open_ref(str(root), PLAIN_COUNT).session) as user:
        await user.press("G", "6")
        assert "broken-import" in user.screen
        assert "vague-line" not in user.screen
        await user.press("G", "space")
        assert "vague-line" in user.screen
        await user.press("g", "enter")
        assert user.row.label == "CLAUDE.md"


async def test_a_clean_session_has_nothing_to_fix(tmp_path):
    async with using(story(tmp_path, first_turn_only=True)) as user:
        await user.press("6", "enter")
        assert "Nothing to fix." in user.screen
