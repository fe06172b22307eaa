import pytest

from ctxscope.tui import tab_state
from tests.tui.driver import using
from tests.tui.story import AT_RISK, LOST, NEAREST, NOTES, story

pytestmark = pytest.mark.anyio


@pytest.fixture
def session(tmp_path):
    return story(tmp_path)


async def test_the_first_screen_leads_to_the_dropped_rule(session, size):
    async with using(session, size) as user:
        await user.click("1 likely rule")
        for words in ("Compacted at turn 4", LOST, NEAREST, AT_RISK):
            assert words in user.screen
        await user.press("t")
        assert "It was lost at turn 4, when the agent compacted" in user.screen
        await user.press("enter")
        assert "turn 1/5" in user.screen
        assert "It was lost at turn 4, when the agent compacted" in user.screen
        assert "press 3" not in user.screen


async def test_a_diff_is_against_the_parent_until_a_base_is_marked(session, size):
    async with using(session, size, turn=3) as user:
        await user.click("Diff")
        assert "Turn 2 → 3" in user.screen
        assert "missed the prompt cache for 3,500" in user.screen
        assert "60 minutes" in user.screen
        await user.press("m", "$")
        assert "Turn 3 → 5  against the mark" in user.screen
        assert "missed the prompt cache" not in user.screen
        await user.press("<", "<")
        await user.press("m")
        assert "Turn 2 → 3" in user.screen


async def test_a_base_in_another_session_shows_the_changed_line(session, tmp_path):
    other = story(tmp_path, notes=NOTES.replace("floats", "doubles"), name="other")
    async with using(session) as user:
        await user.press("m", "2")
        user.app.navigator.open(other.ref)
        await user.wait()
        await user.click("CLAUDE.md")
        assert "against the mark, in “Fix the invoices”" in user.screen
        assert "-- Never use floats for money." in user.screen
        assert "+- Never use doubles for money." in user.screen


async def test_a_pinned_sentence_is_measured_and_opens_in_the_reader(session, size):
    async with using(session, size) as user:
        await user.press("4")
        assert "lost at turn 4: compaction" in user.screen
        await user.press("p", *"Carry on", "enter")
        await user.click("◆ Carry on")
        await user.press("enter")
        assert "“Carry on” 1 of 1" in user.screen
        await user.press("escape")
        await user.press("p", "enter")
        assert "◆" not in user.screen


async def test_trace_takes_a_path_or_misremembered_words(session, size):
    async with using(session, size) as user:
        await user.press("5", "/", *"tax.py", "enter")
        assert "On turn 5 the agent had lines 40-189" in user.screen
        await user.press("/", *"[b]edit migrations", "enter")
        assert "It was never in the context" in user.screen
        assert "[b]edit migrations" in user.screen
        await user.click(LOST)
        assert "It was lost at turn 4" in user.screen
        await user.press("escape")
        assert "Rules on turn 5" in user.screen


async def test_the_reader_traces_its_search(session):
    async with using(session) as user:
        await user.press("enter")
        await user.press("/", *"linter", "enter")
        await user.press("t")
        assert "in the context since turn 4" in user.screen


async def test_one_pass_serves_every_tab_and_hidden_tabs_make_none(session, monkeypatch):
    passes, follow = [], tab_state.follow_branch

    def counted(session, turn, pins=()):
        history = follow(session, turn, pins)
        passes.append(turn)
        return history

    monkeypatch.setattr(tab_state, "follow_branch", counted)
    async with using(session, turn=3) as user:
        for key in "3451<<":
            await user.press(key)
    assert passes == [3]


async def test_every_tab_copes_with_one_turn_and_no_usage(tmp_path, size):
    expected = {
        "2": "No turn comes before this one",
        "3": "no compaction so far",
        "4": "tokens back",
        "5": LOST,
    }
    async with using(story(tmp_path, first_turn_only=True), size) as user:
        for key, words in expected.items():
            await user.press(key)
            assert words in user.screen
        await user.press("enter")
        assert "in the context since turn 1" in user.screen


async def test_every_tab_survives_a_terminal_that_shrinks_and_grows(session):
    async with using(session) as user:
        for key in "2345":
            await user.press(key)
            await user.pilot.resize_terminal(8, 12)
            await user.pilot.resize_terminal(100, 30)
        await user.wait()
        assert "↓4" in user.screen
        assert LOST in user.screen


async def test_a_key_copies_a_lost_rule_as_a_line_for_the_instruction_file(session):
    async with using(session) as user:
        await user.press("3")
        await user.press("y")
        assert user.app.clipboard == f"- {LOST}\n"
