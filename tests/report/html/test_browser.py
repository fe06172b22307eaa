"""The report, in a real browser with no network."""

import pytest

from tests.report.html.pages import ATTACK, hostile_log, written

PHONE = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}


@pytest.fixture
def demo(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CTXSCOPE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "docs-cache"))
    return written(tmp_path, "demo", "--text")


def crumbs(page):
    return page.locator(".map button").all_inner_texts()


def test_the_map_zooms_by_mouse_and_a_chart_explains_what_is_pointed_at(open_page, demo):
    page = open_page(demo)
    for name in ("Files read", "db/schema.sql"):
        page.click(f'.shown [data-tip^="{name}"] rect')
    assert crumbs(page) == ["Everything", "Files read", "db/schema.sql"]
    page.hover(".shown .tile rect")
    assert page.inner_text(".map figcaption").startswith("turn 4: $")
    page.click("text=Everything")
    assert crumbs(page) == ["Everything"]
    page.hover(".column >> nth=17")
    assert "Turn 18 held 36,600 tokens" in page.inner_text("#timeline figcaption")


def test_the_page_works_by_keyboard(open_page, demo):
    page = open_page(demo)

    def tab_to(selector):
        for _ in range(10):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to(".timeline")
    for key in ("End", "ArrowLeft"):
        page.keyboard.press(key)
    assert page.inner_text("#timeline figcaption").startswith("Turn 47 ")
    tab_to(".tile")
    page.keyboard.press("Enter")
    assert crumbs(page) == ["Everything", "Files read"]
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.dataset.tip").startswith("Files read")
    for _ in range(30):
        page.keyboard.press("Tab")


def test_on_a_dark_phone_nothing_is_wider_than_the_screen(open_page, demo):
    page = open_page(demo, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 20, 28)"


@pytest.mark.parametrize("flags", [(), ("--text",)])
def test_a_logs_text_and_names_stay_text(open_page, tmp_path, flags):
    page = open_page(written(tmp_path, hostile_log(tmp_path), *flags))
    page.click('.shown [data-tip^="Files read"] rect')
    page.hover(".shown .tile rect")
    assert "<img src=x" in page.inner_text(".map figcaption")
    assert (f"never write {ATTACK}" in page.inner_text("body")) is bool(flags)
    assert page.locator("img, [onerror], [onfocus]").count() == 0
    assert page.locator("script").count() == 1
