"""The answers, the stacked timeline, the Cost tab, and what a live session does to them."""

import os
import time
from concurrent.futures import Future

import pytest
from textual.events import Key

from ctxscope.assembly.open import open_ref
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.report.palette import KIND_STYLES
from ctxscope.tui.app import CtxscopeApp
from fixtures.claude_log import ClaudeLog, usage
from tests.tui.driver import ROOMY, User, using
from tests.tui.story import PLAIN_COUNT

pytestmark = pytest.mark.anyio

CODE = ("word " * 20 + "\n") * 1400


def five_turns(**fields):
    log = ClaudeLog(**fields)
    log.prompt("rule: never touch the ledger")
    log.read("src/big.py", CODE, usage=usage(10, cache_write=2000))
    log.reply("Read.", usage=usage(10, cache_read=2000, cache_write=36_000))
    log.wait(7200)
    log.prompt("Now the tests.")
    log.call("Bash", {"command": "pytest"}, "ok", usage=usage(10, cache_write=38_100))
    log.reply("They pass.", usage=usage(10, cache_read=38_100, cache_write=50))
    log.prompt("Thanks.")
    log.reply("Welcome.", usage=usage(10, cache_read=38_150, cache_write=20))
    return log


def opened(log, folder):
    return open_ref(str(log.write(folder / "s.jsonl")), PLAIN_COUNT)


async def test_three_lines_answer_and_each_leads_to_its_tab(tmp_path, size):
    log = five_turns()
    log.compaction("Some work was done.")
    log.prompt("Go on.")
    log.reply("Yes.", usage=usage(900))
    async with using(opened(log, tmp_path).session, size) as user:
        full, spent, gone = user.lines[3:6]
        assert ("% full" in full, "ompacts at 167k" in full) == (True, True)
        assert ("$0.3" in spent, "for files read" in spent) == (True, True)
        assert "never touch the ledger" in gone
        for words, tab in (("% full", "Advice"), ("for files", "Cost"), ("lost", "Compaction")):
            await user.click(words)
            assert tab == user.app.screen._tab.NAME
            await user.press("1")


async def test_the_timeline_has_the_kinds_colours_and_marks_and_a_key_goes_by_prompt(tmp_path):
    async with using(opened(five_turns(), tmp_path).session) as user:
        axis = next(y for y, line in enumerate(user.lines) if "▲" in line)
        colours = {each.style.color.name for each in user.strips[axis - 2] if each.style.color}
        assert KIND_STYLES[Kind.FILES].colour in colours
        assert ("›" in user.lines[axis], "!" in user.lines[axis]) == (True, True)
        visited = []
        for key in "((()":
            await user.press(key)
            visited.append(user.app.navigator.turn)
        assert visited == [3, 1, 1, 3]


async def test_the_cost_tab_drills_to_the_turn_that_read_the_file(tmp_path, size):
    async with using(opened(five_turns(), tmp_path).session, size) as user:
        await user.press("7", "enter", "j", "enter", "j")
        assert "src/big.py" in user.screen and "turn 2" in user.screen
        await user.press("enter")
        assert (user.app.navigator.turn, user.row.parts[0].path) == (2, "src/big.py")


async def test_a_key_writes_the_report_without_the_conversation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with using(opened(five_turns(), tmp_path).session) as user:
        await user.press("R")
    page = (tmp_path / "ctxscope-s.html").read_text()
    assert ("src/big.py" in page, "ledger" in page) == (True, False)


async def test_the_project_screen_has_the_bill_and_writes_its_report(tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = five_turns(cwd=str(tmp_path)).install(home)
    async with using(open_ref(str(path), PLAIN_COUNT).session, options=PLAIN_COUNT) as user:
        await user.press("o")
        assert "1 session cost $0.3" in user.screen and "2026-09-14" in user.screen
        await user.press("ctrl+r")
    assert "The period cost" in next(tmp_path.glob("ctxscope-*.html")).read_text()


@pytest.mark.parametrize("is_the_same_project", [True, False])
async def test_following_goes_on_into_a_new_session(tmp_path, home, is_the_same_project):
    old = five_turns(cwd=str(tmp_path / "a")).install(home)
    os.utime(old, (time.time() - 5,) * 2)
    async with using(open_ref(str(old), PLAIN_COUNT).session, options=PLAIN_COUNT) as user:
        folder = tmp_path / ("a" if is_the_same_project else "b")
        new = five_turns(cwd=str(folder)).write(old.with_name("0ther.jsonl"))
        user.app.navigator._new_sessions._next_look = 0
        await user.poll()
        assert user.app.navigator.view.session.ref == str(new if is_the_same_project else old)


async def test_a_compaction_shows_as_it_lands(tmp_path):
    log = five_turns()
    async with using(opened(log, tmp_path).as_it_stands().session) as user:
        log.compaction("Some work was done.")
        log.append(tmp_path / "s.jsonl")
        await user.poll()
        assert "just compacted" in user.screen and "never touch the ledger" in user.lines[5]


async def test_keys_typed_while_a_log_loads_act_in_order(tmp_path):
    loading = Future()
    app = CtxscopeApp(loading, PLAIN_COUNT)
    async with app.run_test(size=ROOMY) as pilot:
        for key, character in (("colon", ":"), ("2", "2"), ("enter", None), ("comma", ",")):
            app.post_message(Key(key, character))
        app.post_message(Key("7", "7"))
        await pilot.pause()
        loading.set_result(opened(five_turns(), tmp_path))
        await User(pilot).wait()
        assert (app.navigator.turn, app.screen._tab.NAME) == (1, "Cost")


async def test_q_quits_while_a_log_loads():
    loading = Future()
    app = CtxscopeApp(loading, PLAIN_COUNT)
    async with app.run_test(size=ROOMY) as pilot:
        await pilot.press("q")
        assert app.return_code == 0
    loading.cancel()


async def test_a_log_that_fails_to_load_ends_the_app_with_its_error():
    loading = Future()
    loading.set_exception(CtxscopeError("it is empty"))
    app = CtxscopeApp(loading, PLAIN_COUNT)
    async with app.run_test(size=ROOMY) as pilot:
        while app.return_code is None:
            await pilot.pause(0.01)
    assert str(app.error) == "it is empty"
