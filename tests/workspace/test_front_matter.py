import pytest

from ctxscope.workspace.front_matter import parse


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("block", "fields"),
    [
        ("a: no\nb: 2024-01-01\nc: null", {"a": "no", "b": "2024-01-01"}),
        ("globs: *.ts", {"globs": "*.ts"}),
        ('a: Use when: "x"\nb: [c, d]', {"a": 'Use when: "x"', "b": ["c", "d"]}),
        ("a:\n\t- b", {"a": ["b"]}),
        ("just words", {}),
    ],
)
def test_fields_are_read_as_their_author_meant(block, fields, ending):
    text = f"\ufeff---\n{block}\n---\n\nBody".replace("\n", ending)
    assert parse(text) == (fields, "Body", "")


@pytest.mark.parametrize("text", ["Body", "\n---\na: b\n---\n", "---\na: b\n", "----\na\n---\n"])
def test_a_file_without_a_block_is_all_body(text):
    assert parse(text) == ({}, text, "")


@pytest.mark.parametrize("block", ["a:\n  - *b\n", "[" * 2000 + "\n"], ids=["alias", "deep"])
def test_a_block_beyond_repair_is_handed_back(block):
    assert parse(f"---\n{block}---\nBody") == ({}, "Body", block)
