import pytest

from ctxscope.agents.claude_code.log.request_digest import canonical


# The right-hand sides are what JavaScript's JSON.stringify prints.
@pytest.mark.parametrize(
    ("value", "spelled"),
    [
        (1e-7, "1e-7"),
        (0.000001, "0.000001"),
        (1.5e-5, "0.000015"),
        (1e21, "1e+21"),
        (1e20, "100000000000000000000"),
        (100.0, "100"),
        (-0.0, "0"),
        (0.1, "0.1"),
        ("\ud83d é\n\x7f\u2028", '"\\ud83d é\\n\x7f\u2028"'),
        ([True, None, {}], "[true,null,{}]"),
    ],
)
def test_values_are_spelled_as_javascript_spells_them(value, spelled):
    assert canonical(value) == spelled.encode()


def test_keys_sort_by_utf16_code_unit():
    assert canonical({"\uff5e": 1, "😀": 2, "a": 3}) == '{"a":3,"😀":2,"\uff5e":1}'.encode()
