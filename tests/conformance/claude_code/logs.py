"""The scenarios, the logs that they leave, and what ctxscope makes of those."""

import json
from functools import cache
from pathlib import Path

import pytest

from tests.conformance.rig.scenario import load_scenario
from tests.support.running import run

SCENARIOS = sorted((Path(__file__).parent / "scenarios").glob("*.json"))
LOGGED = [path for path in SCENARIOS if load_scenario(path).get("logged", True)]


def named(*names):
    return [path for path in SCENARIOS if path.stem in names]


def for_each(scenarios):
    """Runs a test once for each scenario file."""
    assert scenarios
    return pytest.mark.parametrize("scenario", scenarios, ids=lambda path: path.stem)


def logs_of(recording, *, answered=True):
    """The logs that hold a reply, or the others: a session can end after a local command."""
    logs = sorted(recording.folder.glob("home/.claude/projects/**/*.jsonl"))
    return [log for log in logs if (b'"type":"assistant"' in log.read_bytes()) == answered]


def without_ledger(recording, folder):
    """Copies of a recording's logs, as a client with no request ledger writes them."""
    copies = []
    for log in logs_of(recording):
        lines = log.read_bytes().splitlines(keepends=True)
        kept = (line for line in lines if not json.loads(line)["type"].startswith("api-request"))
        copy = folder / log.relative_to(recording.folder.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(b"".join(kept))
        copies.append(copy)
    return copies


def turns_of(log):
    return _ask("turns", log, "--json")["turns"]


def turns_in(logs):
    """A reference to every turn of these logs."""
    refs = [f"{log}@{turn['turn']}" for log in logs for turn in turns_of(log)]
    assert refs, f"no turn in {logs}"
    return refs


def request_of(ref):
    return _ask("cat", ref, "--format", "request")


def document_of(ref):
    return _ask("show", ref, "--json", "--text")


@cache
def _ask(*arguments):
    result = run(*arguments)
    assert result.code == 0, result.err
    return result.json
