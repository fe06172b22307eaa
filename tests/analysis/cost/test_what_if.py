import pytest

from ctxscope.analysis.cost.what_if import Change, Lever
from tests.analysis.cost.logs import READ, WRITE, BilledLog, bill_of
from tests.support.documents import only, open_session
from tests.support.running import run


def long_log(later_turns):
    log = BilledLog()
    for n in range(6):
        log.look(f"part_{n}.py", 800)
    for _ in range(later_turns):
        log.answer()
    return log


def test_a_cap_saves_what_the_excess_paid(tmp_path):
    log = BilledLog()
    log.run(lines=400)
    for _ in range(3):
        log.answer()
    tokens = only(open_session(log, tmp_path).document(), kind="tool_output").tokens
    saving = bill_of(log, tmp_path).saving(Change(Lever.CAP_OUTPUT, 1_000))
    assert saving.high == pytest.approx((tokens - 1_000) * (WRITE + 2 * READ))
    assert (saving.low < saving.high, saving.times) == (True, 1)


def test_compacting_pays_only_if_the_session_goes_on(tmp_path):
    change = Change(Lever.COMPACT_AT, 130_000)
    short, long = (bill_of(long_log(turns), tmp_path).saving(change) for turns in (2, 60))
    assert short.times == long.times == 1
    assert short.likely < 0 < long.low < long.likely < long.high


def test_a_new_session_avoids_most_of_the_miss_after_a_pause(tmp_path):
    log = long_log(1)
    log.pause()
    log.answer()
    bill = bill_of(log, tmp_path)
    saving = bill.saving(Change(Lever.FRESH_AFTER_IDLE))
    assert bill.misses[0].cost / 2 < saving.likely < bill.misses[0].cost


@pytest.mark.parametrize("name", ["src/a.py", "a.py", "./SRC/A.py", "src\\a.py"])
def test_a_file_is_named_as_users_type_it(tmp_path, name):
    log = BilledLog()
    log.look("src/a.py")
    log.look("src/data.py")
    log.answer()
    path = log.write(tmp_path / "s.jsonl")
    rows = run("cost", path, "--by", "file", "--json").json["rows"]
    saving = run("cost", path, "--without", name, "--json").json["what_if"]
    assert saving["high"] == pytest.approx(next(r["cost"] for r in rows if r["key"] == "src/a.py"))


def test_two_what_ifs_are_never_added():
    ran = run("cost", "demo", "--compact-at", "100k", "--cap-output", "2k")
    assert ran.code == 2
    assert "cannot be added" in ran.err


def test_compaction_says_when_it_pays_back(tmp_path):
    log = long_log(1)
    path = log.write(tmp_path / "s.jsonl")
    assert "The cache has expired" in run("compaction", path).prose
    earlier = run("compaction", f"{path}@6").prose
    assert "The cache has expired" not in earlier
    assert "It pays back after about" in earlier
