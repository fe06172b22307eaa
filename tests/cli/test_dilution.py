import re

from tests.support.documents import chat
from tests.support.running import run


def test_a_lost_directive_comes_first_with_null_measurements():
    first = run("dilution", "demo", "--json").json["directives"][0]
    assert (first["state"], first["loss"]["turn"]) == ("lost", 18)
    measured = ("share", "depth", "tokens_since", "turns_since", "middle", "index")
    assert {first[name] for name in measured} == {None}


def test_every_index_is_labelled_a_prior():
    lines = [line for line in run("dilution", "demo").out.splitlines() if re.search(r"~0\.", line)]
    assert len(lines) > 1
    assert all("prior" in line for line in lines)


def test_the_first_typed_directive_thins_until_it_is_absent():
    table = run("dilution", "demo").out.partition("share thins")[2]
    shares = [float(share) for share in re.findall(r"([\d.]+)%", table)]
    assert shares == sorted(shares, reverse=True)
    assert shares[0] > shares[-1]
    assert "absent" in table


def test_a_session_with_no_directives_says_so(tmp_path):
    assert "No directives found" in run("dilution", chat("hello").write(tmp_path / "s.jsonl")).out
