import re

from tests.support.documents import chat
from tests.support.running import run


def test_a_lost_directive_comes_first_with_null_measurements():
    first = run("dilution", "demo", "--json").json["directives"][0]
    assert (first["state"], first["loss"]["turn"]) == ("lost", 18)
    measured = ("share", "depth", "tokens_since", "turns_since", "middle", "index")
    assert {first[name] for name in measured} == {None}


def test_the_index_is_marked_as_an_estimate_and_says_which_way_is_good():
    prose = run("dilution", "demo").prose
    assert re.search(r"~0\.\d\d to ~0\.\d\d, where 0 is best", prose)
    assert not re.search(r"index 0\.", prose)
    assert "neither a probability nor a reading of this model's attention" in prose


def test_the_first_typed_directive_thins_until_it_is_absent():
    table = run("dilution", "demo").out.partition("share falls")[2]
    shares = [float(share) for share in re.findall(r"([\d.]+)%", table)]
    assert shares == sorted(shares, reverse=True)
    assert shares[0] > shares[-1]
    assert "(gone)" in table


def test_a_session_with_no_directives_says_so(tmp_path):
    log = chat("hello").write(tmp_path / "s.jsonl")
    assert "no sentence that reads as a rule" in run("dilution", log).prose
