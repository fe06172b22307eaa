import os
import sys
from contextlib import suppress

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throw-away home, cache and policy folder, so no test sees this machine's own."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(
            (
                "PI_",
                "COPILOT_",
                "OPENCODE_",
                "CLAUDE_",
                "ANTHROPIC_",
                "CODEX_",
                "GEMINI_",
                "DISABLE_",
                "XDG_",
                "GIT_",
            )
        ):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("CTXSCOPE_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv("CTXSCOPE_MANAGED_DIR", str(folder / "managed"))
    return folder


@pytest.fixture(autouse=sys.platform == "win32")
def skips_without_links_or_pipes(monkeypatch):
    """Windows makes a link only with a privilege, and Wine reports one that it has not made."""
    make_link = os.symlink

    def link_or_skip(target, link, *arguments, **options):
        with suppress(OSError):
            make_link(target, link, *arguments, **options)
        # pytest itself tries to link each temporary folder as `NAMEcurrent`.
        if not os.path.islink(link) and not str(link).endswith("current"):  # noqa: PTH114
            pytest.skip("needs symbolic links")

    monkeypatch.setattr(os, "symlink", link_or_skip)
    monkeypatch.setattr(os, "mkfifo", lambda _: pytest.skip("needs named pipes"), raising=False)
