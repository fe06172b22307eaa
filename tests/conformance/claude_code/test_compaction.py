"""The forecast for the turn before each real compaction, against the request that followed it."""

from tests.conformance.claude_code.logs import SCENARIOS, document_of, for_each, logs_of, turns_of
from tests.support.running import run

COMPACTING = [path for path in SCENARIOS if path.stem.startswith("compact-")]
MUST_BE_RIGHT = ("instructions", "rules", "skills", "prompt")


def verdicts(recording):
    """Each forecast part, and whether it had the fate foretold. The mock invents unseen ones."""
    for log in logs_of(recording):
        for turn in turns_of(log):
            if not turn["compacted"]:
                continue
            after = {part["id"] for part in document_of(f"{log}@{turn['turn']}")["parts"]}
            for part in run("compaction", f"{log}@{turn['parent']}", "--json").json["parts"]:
                if part["fate"] != "maybe" and part["kind"] != "unseen":
                    yield part, (part["id"] in after) == (part["fate"] in ("kept", "reloaded"))


@for_each(COMPACTING)
def test_forecast_is_right_for_every_instruction_and_nearly_every_part(record, scenario):
    judged = list(verdicts(record(scenario)))
    wrong = [part for part, is_right in judged if not is_right]
    assert {part["fate"] for part, _ in judged} == {"kept", "reloaded", "summarised"}
    assert [part for part in wrong if part["kind"] in MUST_BE_RIGHT] == []
    assert len(wrong) <= 0.05 * len(judged), wrong
