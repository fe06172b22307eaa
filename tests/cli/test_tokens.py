from pathlib import Path

import pytest

from tests.support.running import run
from tests.tokens.support import needs_ctok

SENTENCE = "Je fiabilise la prod"
OPENAI = ("--tokenizer", "cl100k_base")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_lists_files_and_standard_input_in_order():
    Path("a.txt").write_text("hello world")
    Path("empty.txt").touch()
    result = run("tokens", "a.txt", "-", "empty.txt", *OPENAI, "--json", stdin="hello\n")
    assert result.json == {
        "schema": 1,
        "tokenizer": "cl100k_base",
        "basis": "counted",
        "total": 4,
        "files": [
            {"path": "a.txt", "tokens": 2},
            {"path": "-", "tokens": 2},
            {"path": "empty.txt", "tokens": 0},
        ],
        "notes": [],
        "warnings": [],
    }


def test_text_gives_each_file_the_total_and_the_method():
    Path("a.txt").write_text(" a" * 1200)
    Path("[bold]b.txt").write_text("hello")
    assert run("tokens", "a.txt", "[bold]b.txt", *OPENAI).out.splitlines() == [
        "There are 1,201 tokens in 2 files, counted with cl100k_base.",
        "",
        "  tokens  file",
        "   1,200  a.txt",
        "       1  [bold]b.txt",
    ]


def test_the_default_is_the_current_claude_vocabulary():
    assert run("tokens", "--json", stdin="a").json["tokenizer"] == "claude-4.8"


@needs_ctok
def test_claudes_pieces_are_labelled_and_its_free_line_break_is_shown():
    result = run("tokens", "--split", "--model", "claude-sonnet-4-5", stdin=f"{SENTENCE}\n")
    assert result.out.splitlines() == [
        "There are 6 tokens in standard input, counted with claude-3.0.",
        "",
        "Je│ fi│abil│ise│ la│ prod↵",
        "",
        "A final line break is free: Claude's message frame absorbs it.",
        "The pieces are illustrative: Claude's real boundaries are not published.",
    ]


@needs_ctok
def test_json_pieces_are_labelled_too():
    fields = run("tokens", "--split", "--json", "--model", "claude-sonnet-4-5", stdin=SENTENCE).json
    assert fields["files"][0]["pieces"] == ["Je", " fi", "abil", "ise", " la", " prod"]
    assert ["illustrative" in note for note in fields["notes"]] == [True]


def test_an_estimate_is_marked_and_explained():
    result = run("tokens", "--model", "home-made", stdin=" a" * 100)
    assert result.out.startswith("There are ~110 tokens in standard input, estimated")
    assert "o200k_base x 1.1" in " ".join(result.err.split())


def test_split_text_cannot_act_on_the_terminal():
    result = run("tokens", "--split", *OPENAI, stdin="[red]a\x1b[2J\tb")
    assert "\n[red]a␛[2J→b\n" in result.out.replace("│", "")


def test_a_byte_order_mark_and_crlf_change_nothing():
    Path("clean.txt").write_bytes(b"one\n\ntwo\n")
    Path("windows.txt").write_bytes(b"\xef\xbb\xbfone\r\n\r\ntwo\r\n")
    files = run("tokens", "clean.txt", "windows.txt", *OPENAI, "--split", "--json").json["files"]
    assert files[0]["pieces"] == files[1]["pieces"] == ["one", "\n\n", "two", "\n"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.txt"], "Cannot read absent.txt"),
        (["docs"], "docs is a folder"),
        (["latin.txt"], "latin.txt is not UTF-8 text (line 2)"),
        (["wide.txt"], "wide.txt is not UTF-8 text (line 1)"),
        (["--tokenizer", "o200"], "There is no tokenizer 'o200'"),
    ],
)
def test_bad_input_exits_2_with_the_cause(arguments, cause):
    Path("docs").mkdir()
    Path("latin.txt").write_text("one\ncafé\n", encoding="latin-1")
    Path("wide.txt").write_text("one", encoding="utf-16-le")
    result = run("tokens", *arguments, stdin="")
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
