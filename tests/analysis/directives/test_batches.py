"""Model-labelled sentences that the cues were tuned on."""

import tomllib
from pathlib import Path

import pytest

from ctxscope.analysis.directives import in_chat, in_file, retractions

BATCHES = sorted(Path(__file__).with_name("batches").glob("*.toml"))
EXPECTED = [
    ("chat_rules", in_chat, True),
    ("chat_rules", retractions, False),
    ("chat_others", in_chat, False),
    ("chat_others", retractions, False),
    ("retractions", retractions, True),
    ("retractions", in_chat, False),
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
