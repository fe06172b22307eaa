"""Whatever happens to a body: an answer that adds up, or a clear error."""

import copy

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxscope.wire.values import parse
from tests import bodies
from tests.damage import JUNK, slots
from tests.running import run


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
    path = bodies.write(tmp_path / "r.jsonl", *sent)
    as_read = [parse(line) for line in path.read_bytes().splitlines()]
    listed = run("turns", path, "--count", "--json")
    if listed.code:
        assert (listed.code, path.name in listed.err) == (2, True)
        return
    for turn in listed.json["turns"]:
        ref = f"{path}@{turn['turn']}"
        shown = run("show", ref, "--json").json
        sizes = [part["tokens"] for part in shown["parts"]]
        assert min(sizes, default=0) >= 0
        assert sum(sizes) == shown["total"] == turn["counted"]
        assert len({part["id"] for part in shown["parts"]}) == len(sizes)
        assert run("cat", ref, "--format", "request").json in as_read
        assert run("dilution", ref).code == run("turns", ref).code == 0
