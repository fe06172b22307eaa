"""These use real logs, so they also cover the way from a file to the screen."""

import pytest

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from fixtures.claude_log import ClaudeLog, usage
from tests.tui.driver import using

pytestmark = pytest.mark.anyio


def logged(cwd, number, prompt, **fields):
    log = ClaudeLog(cwd=cwd, session_id=f"5e551011-0000-4000-8000-00000000000{number}", **fields)
    log.prompt(prompt)
    log.read("app.py", "print('hi')", usage=usage(1_000))
    log.reply("It greets.", usage=usage(1_100))
    return log


def opened(path):
    return open_ref(str(path), Options()).session


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


async def test_the_picker_lists_this_project_then_all_and_opens_one(home, project, size):
    first = logged(project, 1, "Explain the app").install(home)
    logged(project, 2, "Rename the app").install(home)
    logged("/srv/other", 3, "Water the plants").install(home)
    async with using(opened(first), size) as user:
        await user.press("o")
        assert "Rename the app" in user.screen
        assert "Water the plants" not in user.screen
        await user.press("tab")
        await user.press(*"plants", "enter")
        assert "Water the plants" in user.lines[0]


async def test_a_subagent_opens_and_leads_back_to_the_same_turn(home, project):
    log = logged(project, 1, "Explain the app")
    path = log.install(home)
    helper = logged(project, 1, "Search the tests", isSidechain=True, agentId="a1")
    helper.write(path.with_suffix("") / "subagents" / "agent-a1.jsonl")
    async with using(opened(path), turn=1) as user:
        await user.press("a", "enter")
        assert "subagent › " in user.lines[0]
        assert "turn 2/2" in user.lines[0]
        await user.press("backspace")
        assert "ctxscope  Explain the app" in user.lines[0]
        assert "turn 1/2" in user.lines[0]


async def test_a_session_that_has_vanished_is_reported_and_the_open_one_stays(home, project):
    first = logged(project, 1, "Explain the app").install(home)
    second = logged(project, 2, "Rename the app").install(home)
    async with using(opened(first)) as user:
        await user.press("o")
        second.unlink()
        await user.press(*"rename", "enter")
        assert user.app.screen.query("Toast.-error")
        assert "Explain the app" in user.lines[0]


async def test_turns_appended_to_a_log_are_followed(home, project):
    log = logged(project, 1, "Explain the app")
    path = log.install(home)
    async with using(opened(path)) as user:
        log.prompt("And now test it")
        log.reply("Done.", usage=usage(1_200))
        log.append(path)
        await user.poll()
        assert "turn 3/3" in user.lines[0]
        assert "❯ And now test it" in user.screen
