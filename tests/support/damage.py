"""Damages a log's records, and checks for an answer that adds up or a clear error."""

import copy

from hypothesis import strategies as st

from tests.support.running import run

JUNK = st.sampled_from(
    [None, True, -1, 10**30, 1.5, "", "\ud83d\x00", [], [[]], ["x"], {}, {"a": 1}]
)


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


def check_damaged(path):
    listed = run("turns", path, "--count", "--json")
    if listed.code == 2:
        assert path.name in listed.err
        return
    for turn in listed.json["turns"]:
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
    turns = listed.json["turns"]
    for command in ("compaction", "dilution"):
        assert run(command, path, "--json").code == (0 if turns else 2)
    assert run("diff", path, "--json").code == (0 if turns and turns[-1]["parent"] else 2)
