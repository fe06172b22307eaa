"""Whatever happens to a log's records: an answer that adds up, or a clear error."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.agents.copilot import logs
from tests.support.damage import JUNK, check_damaged, damage


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.lists(JUNK, min_size=1, max_size=8))
def test_damaged_log_adds_up_or_is_refused(home, random, junks):
    records = logs.busy().records
    for junk in junks:
        damage(records, random, junk)
    check_damaged(logs.write(home, records))
