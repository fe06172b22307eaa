import pytest

from tests.conformance.claude_code.logs import logs_of, turns_in, without_ledger

CLIENT = {
    "module": "tests.conformance.claude_code.record",
    "variable": "CTXSCOPE_CLAUDE_CLIENT",
    "package": "@anthropic-ai/claude-code-linux-*",
    "file": "claude",
}


@pytest.fixture(scope="session")
def record(make_recorder):
    """Gives the recording of a scenario file, running the real client the first time."""
    return make_recorder("claude-code", **CLIENT)


@pytest.fixture(scope="session")
def record_previous(make_recorder):
    return make_recorder("claude-code", **CLIENT, previous=True)


@pytest.fixture(scope="session")
def copies(tmp_path_factory):
    return tmp_path_factory.mktemp("no-ledger")


@pytest.fixture(params=["ledger", "no-ledger"])
def turns(request, record, scenario, copies):
    """References to a scenario's turns: in its logs as written, and with the ledger hidden."""
    recording = record(scenario)
    hidden = request.param == "no-ledger"
    return turns_in(without_ledger(recording, copies) if hidden else logs_of(recording))
