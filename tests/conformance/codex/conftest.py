import platform

import pytest

from tests.conformance.rig.clients import installed_file


@pytest.fixture(scope="session")
def record(make_recorder):
    program = f"vendor/{platform.machine()}-unknown-linux-musl/bin/codex"
    return make_recorder(
        "codex",
        module="tests.conformance.codex.record",
        variable="CTXSCOPE_CODEX_CLIENT",
        installed=installed_file("@openai/codex-linux-*", program),
    )
