from hypothesis import given
from hypothesis import strategies as st

from ctxscope.analysis.matching import SearchableText, key_of


def words(text):
    return len(text.split())


def test_french_quotes_decomposed_accents_and_emphasis_are_ignored():
    text = SearchableText("Un ** deux. Évite « `sudo` » **toujours**, merci")
    key = key_of('e\u0301vite "sudo" toujours.')
    assert text.span(text.plain.index(key), key, words) == (3, 5)


@given(
    st.lists(st.sampled_from(["word ", "*a*\n", "“q”  "]), max_size=2_000), st.integers(0, 2_000)
)
def test_offset_is_the_count_of_all_that_comes_before(pieces, position):
    text = SearchableText("".join([*pieces[:position], "the needle ", *pieces[position:]]))
    span = text.span(text.plain.index("the needle"), "the needle", words)
    assert span == (min(position, len(pieces)), 2)
