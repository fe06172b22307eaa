import pytest

CLIENT = {
    "module": "tests.conformance.gemini_cli.record",
    "variable": "CTXSCOPE_GEMINI_CLIENT",
    "package": "@google/gemini-cli",
    "file": "bundle/gemini.js",
}


@pytest.fixture(scope="session")
def record(make_recorder):
    """Gives the recording of a scenario file, running the real client the first time."""
    return make_recorder("gemini-cli", **CLIENT)


@pytest.fixture(scope="session")
def record_previous(make_recorder):
    return make_recorder("gemini-cli", **CLIENT, previous=True)
