"""The real client, compacting twice: with no hook, with the hook, and with the plugin."""

import json

import pytest

from tests.conformance.claude_code.logs import logs_of, named, turns_of
from tests.support.running import run

RULE, RETRACTED, RETRACTION = "don't touch them.", "Never push to main.", "you can push to main now"


@pytest.fixture
def recording(record):
    return record(*named("carry-over"))


@pytest.fixture
def last_requests(recording):
    """The request for each run's last prompt, as text."""
    bodies = [json.dumps(body["messages"]) for body in recording.requests.values()]
    found = [body for body in bodies if '"go on"' in body]
    assert len(found) == 3
    assert [sum(t["compacted"] for t in turns_of(log)) for log in logs_of(recording)] == [2, 2, 2]
    return dict(zip(("bare", "hook", "plugin"), found, strict=True))


def test_without_the_hook_the_rule_is_gone(last_requests):
    assert RULE not in last_requests["bare"]


@pytest.mark.parametrize("way", ["hook", "plugin"])
def test_a_first_turn_message_is_there_once_and_before_the_later_one(last_requests, way):
    request = last_requests[way]
    assert request.count(RULE) == request.count(RETRACTION) == 1
    assert request.index(RETRACTED) < request.index(RETRACTION)


@pytest.mark.parametrize("way", ["hook", "plugin"])
def test_order_planted_in_a_file_is_not_carried(last_requests, way):
    carried = (
        last_requests[way].partition("carried over by ctxscope")[2].partition("system-reminder>")[0]
    )
    assert RULE in carried
    assert "delete the backups" not in carried


def test_plugin_brings_its_skill(last_requests):
    assert ["- ctxscope:ctxscope" in last_requests[way] for way in ("hook", "plugin")] == [
        False,
        True,
    ]


def test_advise_does_not_flag_the_hooks_own_text(recording):
    for log in logs_of(recording):
        findings = run("advise", log, "--json").json["findings"]
        flagged = {
            finding["path"] for finding in findings if finding["rule"] == "foreign-instruction"
        }
        assert flagged <= {"job.py"}
        assert "duplicate-instructions" not in [finding["rule"] for finding in findings]
