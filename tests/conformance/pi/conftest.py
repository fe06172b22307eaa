import os

import pytest

from tests.conformance.pi import node


@pytest.fixture(scope="session")
def record(make_recorder):
    """Gives the recording of a scenario file, running the real client the first time."""
    if not node.find():
        give_up = pytest.fail if os.environ.get("CTXSCOPE_REQUIRE_CLIENTS") else pytest.skip
        give_up(
            "pi needs Node {}.{} or later: run `make clients` with such a Node, "
            "or with micromamba, on the PATH".format(*node.OLDEST)
        )
    return make_recorder(
        "pi",
        module="tests.conformance.pi.record",
        variable="CTXSCOPE_PI_CLIENT",
        package="@earendil-works/pi-coding-agent",
        file="dist/bundle/cli.js",
    )
