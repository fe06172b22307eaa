from collections import Counter

import pytest

from ctxscope.model.enums import Kind, Origin
from ctxscope.tui.charts.strips import map_cells, map_strip
from ctxscope.tui.grouping import BY_ORIGIN
from ctxscope.tui.theme import Palette
from tests.tui.driver import using
from tests.tui.fake import FakeSession, document, part


@pytest.mark.anyio
async def test_the_tree_groups_by_origin_keeps_its_part_and_goes_back(size):
    async with using(FakeSession(), size, turn=16) as user:
        chosen, shown = user.row.key, user.app.navigator.view.document
        mine = sum(part.tokens for part in shown.parts if part.origin is Origin.USER)
        await user.press("c")
        assert f"You wrote {mine / shown.size:.1%}" in user.screen
        assert "The agent" in user.screen
        assert "Files read" not in user.screen
        assert user.row.key == chosen
        await user.press("<")
        assert "The agent" in user.screen
        await user.press("c")
        assert "■ The agent" not in user.screen


@pytest.mark.anyio
async def test_without_colour_the_map_uses_the_letters_of_the_legend(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(FakeSession(), turn=16) as user:
        await user.press("c")
        assert "A The agent" in user.screen
        assert any("AAAA" in line and "TTTT" in line for line in user.lines)


def test_an_origin_of_small_parts_keeps_its_share_of_the_map_within_one_kind():
    sizes = {Origin.USER: 10, Origin.MODEL: 30}
    parts = [
        part(f"{origin} {n}", Kind.HISTORY, tokens, origin=origin)
        for n in range(200)
        for origin, tokens in sizes.items()
    ]
    cells = map_cells(document(parts).parts, 40, Palette(), BY_ORIGIN)
    assert Counter(map_strip(cells, Palette(), BY_ORIGIN).plain) == {"U": 10, "M": 30}
    assert {cell.kind for cell in cells} == {Kind.HISTORY}
