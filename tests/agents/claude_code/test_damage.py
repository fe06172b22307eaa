"""Whatever happens to a log's records: an answer that adds up, or a clear error."""

import copy

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fixtures.claude_log import usage
from tests.documents import busy_log
from tests.ledger import Ledger, said
from tests.running import run

JUNK = st.sampled_from(
    [None, True, -1, 10**30, 1.5, "", "\ud83d\x00", [], [[]], ["x"], {}, {"a": 1}]
)


def whole_log():
    log = busy_log()
    ledger = Ledger(log)
    for messages in ([said("user", "a")], [said("user", "a"), said("assistant", "b")]):
        log.prompt("a")
        log.reply("b", usage=usage(2_000), requestRef=ledger.request(messages, messages[:1]))
    return log


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damage(records, random, junk):
    at = random.randrange(len(records))
    match random.randrange(8):
        case 0:
            del records[at]
        case 1:
            records.insert(random.randrange(len(records)), copy.deepcopy(records[at]))
        case 2:
            records.insert(random.randrange(len(records)), records.pop(at))
        case 3:
            records[at]["parentUuid"] = random.choice(records).get("uuid")
        case _:
            holder, key = random.choice(list(slots(records[at])))
            holder[key] = copy.deepcopy(junk)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.lists(JUNK, min_size=1, max_size=8))
def test_damaged_log_adds_up_or_is_refused(tmp_path, random, junks):
    log = whole_log()
    log.records = copy.deepcopy(log.records)
    for junk in junks:
        damage(log.records, random, junk)
    path = log.write(tmp_path / "s.jsonl")
    for turn in run("turns", path, "--count", "--json").json["turns"]:
        ref = f"{path}@{turn['turn']}"
        shown = run("show", ref, "--json").json
        sizes = [part["tokens"] for part in shown["parts"]]
        assert min(sizes, default=0) >= 0
        assert sum(sizes) == max(shown["total"], shown["counted"])
        assert shown["counted"] == turn["counted"]
        assert len({part["id"] for part in shown["parts"]}) == len(sizes)
        assert run("cat", ref, "--format", "request").code == 0
    assert run("show", path).code == run("cat", path).code
    assert run("turns", path).code == 0
