import pytest

from ctxscope.agents import jsonl
from ctxscope.agents.jsonl import JsonLines
from ctxscope.model.errors import CtxscopeError


def scanned(file):
    return [record for _, record in file.scan()]


def test_half_written_line_is_read_once_it_is_whole(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b'{"n": 1}\n{"n"')
    file = JsonLines(path)
    assert scanned(file) == [{"n": 1}]
    assert "line 2 is half written" in file.warnings[0]
    path.write_bytes(b'{"n": 1}\n{"n": 2}\n')
    assert file.changed() and file.only_grew()
    assert (scanned(file), file.warnings, file.changed()) == ([{"n": 2}], [], False)


def test_replaced_file_is_not_taken_for_a_grown_one(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b'{"n": 1}\n')
    file = JsonLines(path)
    ((span, _),) = file.scan()
    path.write_bytes(b'{"other": 7}\n{"n": 2}\n')
    assert not file.only_grew()
    with pytest.raises(CtxscopeError, match="rewritten"):
        file.read([span])


def test_lines_past_a_limit_are_skipped_by_number(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE", 1000)
    deep = b'{"a":' + b"[" * 300 + b"]" * 300 + b"}"
    path = tmp_path / "log"
    path.write_bytes(b"\n".join([b"x" * 5000, deep, b"[1]", b'{"n": 1}', b""]))
    file = JsonLines(path)
    assert scanned(file) == [{"n": 1}]
    assert [warning.split(": ")[1] for warning in file.warnings] == [
        f"skipped line {number}" for number in (1, 2, 3)
    ]
