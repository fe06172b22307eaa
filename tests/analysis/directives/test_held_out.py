"""Accuracy on model-labelled sentences that the cues were not tuned on. Keep it so: a cue that is
written for a line of this set spends the set. Run with `-s` to see the figures."""

import json
from pathlib import Path

from ctxscope.analysis.directives import in_chat, in_file

ITEMS = [json.loads(line) for line in Path(__file__).with_name("held_out.jsonl").open("rb")]


def scores(items):
    found = [i for i in items if (in_chat if i["source"] == "chat" else in_file)(i["text"])]
    hits = sum(item["directive"] for item in found)
    return hits / sum(item["directive"] for item in items), hits / len(found)


def test_accuracy_does_not_fall_below_what_the_docs_state():
    for group in sorted({(item["source"], item["language"]) for item in ITEMS}):
        items = [item for item in ITEMS if (item["source"], item["language"]) == group]
        print(*group, len(items), "recall {:.1%}, precision {:.1%}".format(*scores(items)))
    recall, precision = scores(ITEMS)
    print(f"all {len(ITEMS)} recall {recall:.1%}, precision {precision:.1%}")
    assert recall >= 0.9
    assert precision >= 0.9
