import os
import shutil

import pytest

_FLAGS = ["--no-sandbox", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    give_up = pytest.fail if os.environ.get("CTXSCOPE_REQUIRE_BROWSER") else pytest.skip
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    if not (program := next(filter(None, found), None)):
        give_up("needs Chromium or Chrome on the PATH, to open the report in")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


@pytest.fixture
def open_page(browser):
    """Opens a file offline. The test fails on an error, a dialog or a request for anything else."""
    faults = []

    def open_(path, **settings):
        page = browser.new_context(offline=True, **settings).new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        return page

    yield open_
    assert faults == []
