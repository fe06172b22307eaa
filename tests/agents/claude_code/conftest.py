"""These fixtures give an empty log, and run commands on it."""

import pytest

from fixtures.claude_log import ClaudeLog
from tests.agents.claude_code.support import MODEL, succeed


@pytest.fixture
def log():
    return ClaudeLog(model=MODEL)


@pytest.fixture
def ask(log, home):
    """Runs a command on the log as it stands, and gives its JSON."""
    return lambda command, *flags: succeed(command, log.install(home), *flags, "--json").json
