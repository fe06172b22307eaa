"""Model-labelled sentences that the cues were tuned on."""

import tomllib
from pathlib import Path

import pytest

from ctxscope.analysis.directives import candidates, in_file

BATCHES = sorted(Path(__file__).with_name("batches").glob("*.toml"))
EXPECTED = [
    ("chat_rules", candidates, True),
    ("chat_others", candidates, False),
    ("file_rules", in_file, True),
    ("file_others", in_file, False),
]


@pytest.mark.parametrize(("label", "find", "is_found"), EXPECTED)
def test_each_sentence_gets_its_label(label, find, is_found):
    lines = [
        line
        for batch in BATCHES
        for line in tomllib.loads(batch.read_text("utf-8"))[label].splitlines()
    ]
    assert lines
    assert [line for line in lines if bool(find(line)) != is_found] == []
