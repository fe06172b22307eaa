"""Accuracy on model-labelled sentences that the cues were not tuned on. Keep it so: a cue that is
written for a line of this set spends the set. Run with `-s` to see the figures."""

import json
from pathlib import Path

import pytest

from ctxscope.analysis.directives import likely_rules

ITEMS = [json.loads(line) for line in Path(__file__).with_name("held_out.jsonl").open("rb")]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_hints_find_a_third_of_plainly_worded_rules_and_little_else(language):
    items = [item for item in ITEMS if item["language"] == language]
    rules = sum(item["directive"] for item in items)
    found = [item["directive"] for item in items if likely_rules(item["text"])]
    print(f"{language}: {sum(found)} of {rules} rules, and {found.count(False)} other sentences")
    assert sum(found) >= rules / 3
    assert found.count(False) <= len(found) / 10
