from hypothesis import given
from hypothesis import strategies as st

from ctxscope.workspace.markdown import sections


def test_sections_start_at_headings_but_not_at_comments_in_code():
    text = "intro\r\n# One\r\n```sh\r\n# no\r\n```\r\nTwo\r\n---\r\nend"
    found = [
        (section.title, section.level, section.first_line, section.last_line)
        for section in sections(text)
    ]
    assert found == [("(before the first heading)", 0, 1, 1), ("One", 1, 2, 5), ("Two", 2, 6, 8)]


@given(st.text("#` ab\n\r-\u2028"))
def test_sections_spell_the_whole_text(text):
    assert "".join(section.text for section in sections(text)) == text
