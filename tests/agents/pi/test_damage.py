"""Whatever happens to a log's records: an answer that adds up, or a clear error."""

import copy

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.agents.pi import logs
from tests.support.damage import JUNK, check_damaged, damage
from tests.support.running import run


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.lists(JUNK, min_size=1, max_size=8))
def test_damaged_log_adds_up_or_is_refused(home, random, junks):
    records = copy.deepcopy(
        logs.busy(random.choice([1, 2, 3, 3, 3]), **random.choice(logs.MODELS)).records
    )
    for junk in junks:
        damage(records, random, junk)
    check_damaged(logs.write(home, records))


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), None),
        (lambda data: data + b'{"type": "mess', "is half written"),
        (lambda data: data + b'{"type": "novelty"}\n', "unknown type: novelty (1)"),
    ],
)
def test_what_is_whole_is_still_read(tmp_path, change, warning):
    path = logs.sample(tmp_path)
    whole = run("turns", path, "--json").json
    path.write_bytes(change(path.read_bytes()))
    changed = run("turns", path, "--json").json
    assert changed["turns"] == whole["turns"]
    assert [warning in said for said in changed["warnings"]] == [True] * bool(warning)


def test_a_lost_entry_makes_turns_partial_until_a_compaction_passes_it(tmp_path):
    records = logs.busy().records
    del records[4]
    path = logs.write(tmp_path, records)
    shown = [run("show", f"{path}@{turn}", "--json").json["fidelity"] for turn in (1, 2, 5)]
    assert shown == ["rebuilt", "partial", "rebuilt"]
