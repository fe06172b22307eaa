import platform

import pytest

CLIENT = {
    "module": "tests.conformance.codex.record",
    "variable": "CTXSCOPE_CODEX_CLIENT",
    "package": "@openai/codex-linux-*",
    "file": f"vendor/{platform.machine()}-unknown-linux-musl/bin/codex",
}


@pytest.fixture(scope="session")
def record(make_recorder):
    """Gives the recording of a scenario file, running the real client the first time."""
    return make_recorder("codex", **CLIENT)


@pytest.fixture(scope="session")
def record_previous(make_recorder):
    return make_recorder("codex", **CLIENT, previous=True)
