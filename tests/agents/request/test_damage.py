"""Whatever happens to a body: an answer that adds up, or a clear error."""

import copy

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import bodies
from tests.support.damage import JUNK, check_damaged, slots


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(bodies.FORMATS), st.randoms(), st.lists(JUNK, min_size=1, max_size=4))
def test_damaged_bodies_add_up_or_are_refused(tmp_path, make, random, junks):
    sent = [copy.deepcopy(make()), copy.deepcopy(make())]
    for junk in junks:
        holder, key = random.choice(list(slots(random.choice(sent))))
        if random.randrange(5):
            holder[key] = copy.deepcopy(junk)
        else:
            del holder[key]
    check_damaged(bodies.write(tmp_path / "r.jsonl", *sent))
