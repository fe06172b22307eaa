"""Whatever happens to a log's records: an answer that adds up, or a clear error."""

import copy

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fixtures.claude_log import usage
from tests.support.damage import JUNK, check_damaged, damage
from tests.support.documents import busy_log
from tests.support.ledger import Ledger, said


def whole_log():
    log = busy_log()
    ledger = Ledger(log)
    for messages in ([said("user", "a")], [said("user", "a"), said("assistant", "b")]):
        log.prompt("a")
        log.reply("b", usage=usage(2_000), requestRef=ledger.request(messages, messages[:1]))
    return log


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.lists(JUNK, min_size=1, max_size=8))
def test_damaged_log_adds_up_or_is_refused(tmp_path, random, junks):
    log = whole_log()
    log.records = copy.deepcopy(log.records)
    for junk in junks:
        damage(log.records, random, junk)
    check_damaged(log.write(tmp_path / "s.jsonl"))
