"""Whatever happens to a database's rows or bytes: an answer that adds up, or a clear error."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.agents.opencode import logs
from tests.support.damage import JUNK, check_damaged, damage


@pytest.mark.parametrize("make", [logs.busy_first, logs.busy_second])
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.lists(JUNK, min_size=1, max_size=8))
def test_damaged_rows_add_up_or_are_refused(home, make, random, junks):
    session = make()
    for junk in junks:
        damage(session.rows, random, junk)
    check_damaged(logs.write(home, session))


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.booleans())
def test_damaged_file_adds_up_or_is_refused(home, random, is_cut):
    path = logs.sample(home)
    content = bytearray(path.read_bytes())
    used = [at for at, byte in enumerate(content) if byte]
    for at in random.sample(used, 5):
        content[at] = random.randrange(256)
    path.write_bytes(content[: random.choice(used) + 1] if is_cut else content)
    check_damaged(path)
