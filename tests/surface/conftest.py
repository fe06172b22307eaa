import time

import pytest

from tests.surface.cases import Project


@pytest.fixture
def project(tmp_path, home, monkeypatch):
    """The clock's zone, the commit's date and the system are fixed, because reports print them."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        patch.setenv("GIT_AUTHOR_DATE", "2026-09-14T09:00:00Z")
        patch.setenv("GIT_COMMITTER_DATE", "2026-09-14T09:00:00Z")
        patch.setattr("platform.python_version", lambda: "3.12.0")
        patch.setattr("platform.system", lambda: "Linux")
        _apply_time_zone()
        yield Project(tmp_path / "billing", home)
    _apply_time_zone()


def _apply_time_zone():
    if hasattr(time, "tzset"):
        time.tzset()
