from dataclasses import replace

import pytest

from ctxscope.assembly.open import open_ref
from tests.tui.driver import User, app_on
from tests.tui.fake import FakeSession
from tests.tui.story import PLAIN_COUNT, project, story

SCENES = {
    "main": [],
    "headings": [*"/notes", "enter", "space"],
    "reader": ["enter", *"/row[3]", "enter"],
    "go_to": [":"],
    "help": ["?"],
    "light": ["T"],
    "origin": ["c"],
}


def pressing(keys):
    async def run(pilot):
        user = User(pilot)
        await user.wait()
        for key in keys:
            await user.press(key)
        for field in pilot.app.screen.query("Input"):
            field.cursor_blink = False

    return run


pytestmark = pytest.mark.locked_versions


@pytest.mark.parametrize("scene", SCENES)
def test_a_screen_looks_as_it_did(snap_compare, scene, size):
    app = app_on(FakeSession(), turn=16)
    assert snap_compare(app, terminal_size=size, run_before=pressing(SCENES[scene]))


def test_the_screen_without_colour_looks_as_it_did(snap_compare, monkeypatch, size):
    monkeypatch.setenv("NO_COLOR", "1")
    assert snap_compare(app_on(FakeSession(), turn=16), terminal_size=size, run_before=pressing([]))


TABS = {
    "diff": "<<2",
    "compaction": "3",
    "dilution": "4j",
    "trace": "3t",
    "advice": "6",
    "cost": "7",
}


@pytest.mark.parametrize("tab", TABS)
def test_a_tab_looks_as_it_did(snap_compare, tmp_path, tab, size):
    app = app_on(story(tmp_path))
    assert snap_compare(app, terminal_size=size, run_before=pressing(TABS[tab]))


def test_a_repo_view_with_a_touched_file_looks_as_it_did(snap_compare, tmp_path, size):
    # Without the machine's own facts, the view counts the same everywhere.
    options = replace(PLAIN_COUNT, project_only=True)
    app = app_on(open_ref(str(project(tmp_path)), options).session, options=options)
    assert snap_compare(app, terminal_size=size, run_before=pressing([*"rcart", "enter"]))
