import pytest

from tests.conformance.rig.clients import installed_file


@pytest.fixture(scope="session")
def record(make_recorder):
    """Gives the recording of a scenario file, running the real client the first time."""
    return make_recorder(
        "gemini-cli",
        module="tests.conformance.gemini_cli.record",
        variable="CTXSCOPE_GEMINI_CLIENT",
        installed=installed_file("@google/gemini-cli", "bundle/gemini.js"),
    )
