import pytest

from tests.tui.driver import User, app_on
from tests.tui.fake import FakeSession

SCENES = {
    "main": [],
    "headings": [*"/notes", "enter", "space"],
    "reader": ["enter", *"/row[3]", "enter"],
    "go_to": [":"],
    "help": ["?"],
    "light": ["T"],
}


def pressing(keys):
    async def run(pilot):
        user = User(pilot)
        await user.wait()
        await user.press(*keys)
        for field in pilot.app.screen.query("Input"):
            field.cursor_blink = False

    return run


@pytest.mark.parametrize("scene", SCENES)
def test_a_screen_looks_as_it_did(snap_compare, scene, size):
    app = app_on(FakeSession(), turn=16)
    assert snap_compare(app, terminal_size=size, run_before=pressing(SCENES[scene]))


def test_the_screen_without_colour_looks_as_it_did(snap_compare, monkeypatch, size):
    monkeypatch.setenv("NO_COLOR", "1")
    assert snap_compare(app_on(FakeSession(), turn=16), terminal_size=size, run_before=pressing([]))
