"""What ctxscope rebuilds from a log, against what the client sent."""

from tests.conformance.claude_code.bodies import messages_view, whole_view
from tests.conformance.claude_code.logs import (
    LOGGED,
    SCENARIOS,
    document_of,
    for_each,
    logs_of,
    named,
    request_of,
    turns_in,
    turns_of,
    without_ledger,
)


def not_rebuilt(recording, logs, view):
    rebuilt = {view(request_of(ref)) for ref in turns_in(logs)}
    return [str(file) for file, body in recording.requests.items() if view(body) not in rebuilt]


@for_each(LOGGED)
def test_every_request_is_rebuilt_exactly(record, scenario):
    recording = record(scenario)
    assert not_rebuilt(recording, logs_of(recording), whole_view) == []


@for_each(LOGGED)
def test_there_is_one_turn_for_each_request(record, scenario):
    recording = record(scenario)
    assert len(turns_in(logs_of(recording))) == len(recording.requests)


@for_each(named("raw-bodies", "rules-globs"))
def test_a_session_of_local_commands_has_no_turns(record, scenario):
    logs = logs_of(record(scenario), answered=False)
    assert logs
    assert [turn for log in logs for turn in turns_of(log)] == []


@for_each(LOGGED)
def test_every_turn_is_verified(record, scenario):
    turns = turns_in(logs_of(record(scenario)))
    assert [ref for ref in turns if document_of(ref)["fidelity"] != "verified"] == []


@for_each(LOGGED)
def test_no_turn_is_verified_without_the_ledger(record, scenario, copies):
    turns = turns_in(without_ledger(record(scenario), copies))
    assert [ref for ref in turns if document_of(ref)["fidelity"] == "verified"] == []


@for_each(named("links-and-folders"))
def test_a_nested_agents_file_is_folded_into_its_result_without_the_ledger(
    record, scenario, copies
):
    recording = record(scenario)
    assert not_rebuilt(recording, without_ledger(recording, copies), messages_view) == []


def test_98_percent_of_requests_are_rebuilt_without_the_ledger(record, copies):
    sent, missed = 0, []
    for recording in map(record, LOGGED):
        sent += len(recording.requests)
        missed += not_rebuilt(recording, without_ledger(recording, copies), messages_view)
    assert len(missed) <= 0.02 * sent, f"{len(missed)} of {sent} missed:\n" + "\n".join(missed)


@for_each([path for path in SCENARIOS if path not in LOGGED])
def test_a_scenario_is_left_out_only_if_it_writes_no_log(record, scenario):
    assert list(record(scenario).folder.glob("**/projects/**/*.jsonl")) == []


@for_each(LOGGED)
def test_the_pinned_client_writes_nothing_unknown(record, scenario):
    warnings = (w for log in logs_of(record(scenario)) for w in document_of(log)["warnings"])
    assert [w for w in warnings if "unknown type" in w or "is newer than" in w] == []


@for_each(named("basic", "compact-reattach", "instructions"))
def test_the_previous_clients_requests_are_still_rebuilt(record_previous, scenario):
    recording = record_previous(scenario)
    assert not_rebuilt(recording, logs_of(recording), whole_view) == []
