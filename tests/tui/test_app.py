import threading

import pytest
from textual import events

from ctxscope.model.basis import Basis
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Bill, Subagent
from ctxscope.model.turn import Activity
from ctxscope.tui.widgets.document_map import DocumentMap
from ctxscope.tui.widgets.timeline import Timeline
from tests.tui.driver import SMALL, using
from tests.tui.fake import RULES, FakeSession, part

pytestmark = pytest.mark.anyio


async def test_the_first_screen_says_what_its_figures_rest_on(size):
    session = FakeSession()
    session.warnings = ["Line 7 is not JSON"]
    async with using(session, size) as user:
        for words in ("turn 30/30", "This is the exact request that was sent", "1 warning"):
            assert words in user.screen
        assert "→ Read src/module_7.py" in user.screen
        await user.press("i")
        for words in ("Line 7 is not JSON", "the agent's own setting", "167,000"):
            assert words in user.screen


async def test_estimates_carry_a_tilde():
    parts = [part("a.py", tokens=1234, basis=Basis.ESTIMATED)]
    async with using(FakeSession(lambda _: parts, basis=Basis.ESTIMATED, reported=None)) as user:
        assert "1,234" not in user.screen.replace("~1,234", "").replace("peak 1,234", "")
        assert "~1,234 / 200k" in user.screen


async def test_keys_move_between_turns_and_stop_at_the_ends(size):
    async with using(FakeSession(), size, turn=-2) as user:
        for keys, turn in [("", 29), (">>", 30), ("[", 21), ("{<", 10), ("0<", 1), ("]", 21)]:
            await user.press(*keys)
            assert f"turn {turn}/30" in user.screen


async def test_a_slow_turn_blocks_no_key_and_only_the_newest_request_is_served():
    session = FakeSession()
    async with using(session, turn=1) as user:
        session.gate.clear()
        await user.pilot.press(*">>>>>>", "s")
        while "Counting turn 2" not in user.screen:
            await user.pilot.pause(0.05)
        assert "▲7" in user.screen
        assert "Parts by position" in user.screen
        session.gate.set()
        await user.poll()
    assert [turn for turn in session.asked if turn <= 7] == [1, 2, 7]
    assert len(session.threads) == 1
    assert threading.main_thread() not in session.threads


async def test_the_next_turn_is_counted_ahead_of_a_second_step_and_only_once():
    session = FakeSession()
    async with using(session, turn=10) as user:
        await user.pilot.pause(0.1)
        await user.press("<")
        for _ in range(200):
            if 8 in session.asked:
                break
            await user.pilot.pause(0.05)
        await user.wait()
        assert session.asked == [10, 9, 8]
        await user.press("<")
        assert "turn 8/30" in user.screen
        assert session.asked.count(8) == 1


async def test_the_selection_follows_a_prompt_into_history_and_waits_through_its_absence():
    async with using(FakeSession(), turn=10) as user:
        await user.press(*"/invoice 6", "enter")
        assert (user.row.label, user.row.parts[0].kind) == ("Fix invoice 6", Kind.PROMPT)
        await user.press("}")
        assert (user.row.label, user.row.parts[0].kind) == ("Fix invoice 6", Kind.HISTORY)
        await user.press("]")
        assert user.row.key[0] == "kind"
        await user.press("<")
        assert user.row.label == "Fix invoice 6"


async def test_an_instruction_file_opens_into_headings_that_can_be_copied_and_read(size):
    async with using(FakeSession(), size) as user:
        await user.press(*"/notes", "enter", "space")
        await user.press("j", "j")
        assert user.row.label == "## Money"
        assert "lines 4–5" in user.screen  # The notice of a copy would cover this.
        await user.press("y")
        assert user.app.clipboard == RULES.split("\n\n")[1]
        await user.press("enter")
        assert "## Money" in user.lines[1]
        await user.press("escape", "h", "h")
        assert (user.row.label, user.row.opened) == ("NOTES.md", False)


async def test_a_turn_is_found_by_number_or_by_words(size):
    async with using(FakeSession(), size) as user:
        for words, turn in [("12", 12), ("-2", 29), ("INVOICE 16", 16), ("module_5", 4)]:
            await user.press(":")
            await user.press(*words, "enter")
            assert f"turn {turn}/30" in user.screen
        await user.press(*":99", "enter")
        assert "None of the 30 turns matches" in user.screen


async def test_words_typed_before_a_dialog_is_drawn_reach_it():
    async with using(FakeSession()) as user:
        for key, character in [("colon", ":"), ("1", "1"), ("2", "2"), ("enter", None)]:
            user.app.post_message(events.Key(key, character))
        for _ in range(3):
            await user.wait()
        assert "turn 12/30" in user.screen


async def test_the_timeline_map_rows_and_hints_take_clicks(size):
    async with using(FakeSession(), size) as user:
        await user.pilot.click(Timeline, offset=(2, 1))
        await user.wait()
        assert "turn 1/30" in user.screen
        await user.pilot.click(DocumentMap, offset=(25, user.app.size.height // 30))
        await user.wait()
        assert user.row.label == "Read"
        await user.click("■ Instructions")
        assert "NOTES.md" not in user.screen
        await user.click("■ Instructions")
        await user.press("j")
        assert "NOTES.md" in user.screen
        await user.click("? help")
        assert "Previous, next compaction" in user.screen


async def test_a_live_session_is_followed_only_from_its_newest_turn():
    session = FakeSession()
    async with using(session) as user:
        session.logged = 32
        await user.poll()
        assert "turn 32/32" in user.screen
        assert "● following" in user.screen
        await user.press("<")
        session.logged = 33
        await user.poll()
        assert "turn 31/33" in user.screen
        assert "● live" in user.screen


async def test_a_failing_turn_is_reported_and_the_last_good_one_stays():
    def refuse(*_):
        raise CtxscopeError("[b]log[/b] is gone")

    session = FakeSession()
    async with using(session) as user:
        session.document = refuse
        await user.press("<")
        assert "[b]log[/b] is gone" in user.screen
        assert "▲30" in user.screen or "30▲" in user.screen


async def test_a_log_that_cannot_be_polled_is_reported_once():
    def refuse():
        raise CtxscopeError("The log is gone")

    session = FakeSession()
    async with using(session) as user:
        session.refresh = refuse
        await user.poll()
        await user.poll()
        assert user.screen.count("The log is gone") == 1


async def test_log_text_is_never_markup_or_an_escape(size):
    odd = "[/b][red]\x1b[2J\x9b\u202e$x"
    session = FakeSession(lambda _: [part(odd, text=odd)], title=odd, model=odd, agent=odd)
    session.warnings, session.bill = [odd], Bill(subagents=(Subagent(ref=odd, label=odd),))
    session.activity = lambda _: Activity(prompt=odd, text=odd)
    async with using(session, size, notices=(odd,)) as user:
        for key in ("y", "enter", "/", ":", "a", "i"):
            await user.press(key)
            assert "[/b][red]␛[2J" in user.screen
            assert not set(user.screen) & set("\x1b\x9b\u202e")
            await user.press("escape")


async def test_without_colour_the_map_has_letters_and_the_cursor_shows(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(FakeSession(), SMALL) as user:
        assert "?TTTT" in user.screen
        (cursor,) = (s for s in user.strips if any(each.style.reverse for each in s))
        assert ">" in cursor.text
        assert user.row.label in cursor.text
        assert all(each.style.color.is_default for strip in user.strips for each in strip)


async def test_a_key_switches_the_theme():
    async with using(FakeSession(), light=True) as user:
        await user.press("T")
        assert user.app.current_theme.dark


@pytest.mark.parametrize("tiny", [(20, 6), (2, 2)])
async def test_every_screen_survives_a_tiny_terminal(tiny):
    async with using(FakeSession(), tiny) as user:
        for key in ("enter", "/", ":", "a", "i", "?"):
            await user.press(key, "down", "pagedown", "escape")
        await user.pilot.resize_terminal(*SMALL)
        await user.wait()
        assert "turn 30/30" in user.screen
