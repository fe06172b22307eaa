import os

import pytest

from tests.conformance.opencode.record import first_generation


@pytest.fixture(scope="session")
def record(make_recorder):
    """Gives the recording of a scenario file, running the real clients the first time."""
    recorder = make_recorder(
        "opencode",
        module="tests.conformance.opencode.record",
        variable="CTXSCOPE_OPENCODE_CLIENT",
        package="@opencode/cli-linux-*",
        file="bin/opencode",
    )
    if not first_generation():
        give_up = pytest.fail if os.environ.get("CTXSCOPE_REQUIRE_CLIENTS") else pytest.skip
        give_up("needs the pinned opencode 1 client too: run `make clients` (it uses npm)")
    return recorder
