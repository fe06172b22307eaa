import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxscope.agents.jsonl import JsonLines

A, B = ({"n": n, "text": 'é } { \\" x\\', "inner": {"type": "text"}} for n in (1, 2))
FIRST, SECOND = (json.dumps(record, ensure_ascii=False).encode() for record in (A, B))


def scanned(folder, content):
    (folder / "log.jsonl").write_bytes(content)
    file = JsonLines(folder / "log.jsonl")
    found = list(file.scan())
    assert file.read(span for span, _ in found) == [record for _, record in found]
    return [record for _, record in found], file.warnings


@pytest.mark.parametrize(
    ("line", "records"),
    [
        (b"\0" * 400 + FIRST + b"\n", [A]),
        (FIRST + SECOND + b"\r\n", [A, B]),
        (FIRST + b"\0\0" + SECOND, [A, B]),
        (FIRST[:20] + SECOND + b"\n", [B]),
        (FIRST + SECOND[:20] + b"\n", [A]),
    ],
)
def test_whole_records_on_a_damaged_line_are_recovered(tmp_path, line, records):
    warning = "log.jsonl: recovered the whole records on damaged line 1"
    assert scanned(tmp_path, line) == (records, [warning])


def test_a_value_of_a_cut_record_is_not_taken_for_a_record(tmp_path):
    assert scanned(tmp_path, FIRST[:-1] + b"\n") == (
        [],
        ["log.jsonl: skipped line 1: not valid JSON"],
    )


def test_a_line_that_is_still_being_written_waits(tmp_path):
    records, (warning,) = scanned(tmp_path, FIRST + SECOND[:20])
    assert records == [] and "half written" in warning


@given(st.integers(1, len(FIRST) - 1))
def test_nothing_but_a_whole_record_is_ever_recovered(tmp_path_factory, cut):
    records, warnings = scanned(tmp_path_factory.mktemp("cut"), FIRST[:cut] + SECOND + b"\n")
    assert records in ([], [B]) and warnings
