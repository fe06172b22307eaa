import pytest

from ctxscope.tui.theme import palette_for
from tests.tui.driver import using
from tests.tui.fake import FakeSession, part

pytestmark = pytest.mark.anyio


def highlighted(user):
    colour = palette_for(dark=True, coloured=True).current_match.bgcolor
    return "".join(s.text for strip in user.strips for s in strip if s.style.bgcolor == colour)


async def test_the_reader_starts_at_the_chosen_part_and_reaches_both_ends(size):
    async with using(FakeSession(), size) as user:
        await user.press(*"/notes", "enter", "enter")
        assert "NOTES.md" in user.lines[1]
        await user.press("]")
        assert "Summary" in user.lines[1]
        await user.press("g", "k")
        assert "Reported, but not in the log." in user.lines[2]
        await user.press("G", "j")
        assert "total_30 += row[60]" in user.lines[-5]


async def test_search_highlights_and_steps_through_matches(size):
    async with using(FakeSession(), size) as user:
        await user.press("enter", "g", *"/ROW[60]", "enter")
        assert "1 of 10" in user.lines[0]
        assert highlighted(user) == "row[60]"
        await user.press("n")
        assert "total_22 += row[60]" in user.screen
        await user.press("N", "N")
        assert "10 of 10" in user.lines[0]
        await user.press(*"/absent", "enter", "n")
        assert "no match" in user.lines[0]


async def test_finding_by_text_opens_the_reader_at_the_match(size):
    parts = [part("large.py", tokens=900), part("min.js", text="x" * 2_000_035 + "needle" * 30)]
    async with using(FakeSession(lambda _: parts), size) as user:
        await user.press("/", *"needle" * 2, "enter")
        assert highlighted(user) == "needle" * 2
        await user.press("escape")
        assert user.row.label == "min.js"
