"""When the real client compacts, and what it keeps, against the forecast."""

import json
import re

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from tests.conformance.copilot.recorded import SCENARIOS, logs_of, sent_turns
from tests.support.running import run


def marks(text):
    return set(re.findall(r"MARK<(\w+)>", text))


def test_the_client_compacts_just_above_the_threshold_and_not_just_below(record):
    log = sent_turns(record(SCENARIOS["compact"]))[0].log
    (compaction,) = log.automatic_compactions()
    below, above = log.turns[compaction.after_turn - 2 : compaction.after_turn]
    threshold = log.threshold(above.turn, above.model, log.window(above.turn, above.model).tokens)
    assert (below.reported, threshold, above.reported) == (79_900, 80_000, 80_001)
    # The request that goes out while the summary is written still holds everything.
    assert [turn.compacted for turn in log.turns[above.turn : above.turn + 2]] == [False, True]


def test_what_the_forecast_keeps_is_what_the_next_request_holds(record):
    recording = record(SCENARIOS["compact"])
    *_, before, after = sent_turns(recording)
    session = open_ref(str(logs_of(recording)[0]), Options()).session
    fates = session.compaction_plan(session.document(before.turn)).part_fates
    kept = marks("".join(fate.part.text for fate in fates if fate.tokens_after))
    assert kept == {"agents", "first", "third", "three"}
    assert marks(json.dumps(after.body)) == kept | {"summary", "hook", "fourth"}


def test_a_compaction_that_no_request_followed_is_shown(record):
    shown = run("cat", logs_of(record(SCENARIOS["compact"]))[0]).out
    assert {"summary", "fourth"} <= marks(shown)
