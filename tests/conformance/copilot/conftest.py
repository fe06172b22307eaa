import pytest


@pytest.fixture(scope="session")
def record(make_recorder):
    """Gives the recording of a scenario file, running the real client the first time."""
    return make_recorder(
        "copilot",
        module="tests.conformance.copilot.record",
        variable="CTXSCOPE_COPILOT_CLIENT",
        package="@github/copilot-linux-*",
        file="copilot",
    )
