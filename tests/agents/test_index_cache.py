import os
import pickle
import stat

import pytest

import ctxscope
from ctxscope.agents import index_cache
from ctxscope.agents.claude_code.log.index import Index
from ctxscope.agents.codex.log import index as codex_index
from ctxscope.agents.jsonl import JsonLines
from ctxscope.agents.pi.log import index as pi_index
from ctxscope.cache import blobs, pickles
from tests.agents.pi import logs as pi_logs
from tests.agents.test_contract import codex_log
from tests.support.documents import busy_log, say
from tests.support.running import run


@pytest.fixture
def indexed(monkeypatch):
    """The records that were indexed, with even the smallest index worth storing."""
    records, add = [], Index.add
    monkeypatch.setattr(index_cache, "_WORTH_STORING", 1)
    monkeypatch.setattr(Index, "add", lambda *given: records.append(given[2]) or add(*given))
    return records


def answers(path):
    return [run(command, path, "--json").json for command in ("show", "turns")]


def shelf(home):
    return sorted((home / "cache" / "indexes").iterdir())


def afresh(path, home):
    for file in shelf(home):
        file.unlink()
    return answers(path)


def test_only_what_was_appended_is_indexed_again(tmp_path, home, indexed):
    log = busy_log()
    path = log.write(tmp_path / "s.jsonl")
    with path.open("a") as file:
        file.write("not json\n")
    answers(path)
    indexed.clear()
    say(log, "more")
    log.append(path)
    grown = answers(path)
    assert [record["type"] for record in indexed] == ["user", "assistant"]
    assert grown == afresh(path, home)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace('"input_tokens":400', '"input_tokens":777'),
        lambda text: text[: text.index("compact_boundary")].rpartition("\n")[0] + "\n",
        lambda text: text.replace('"input_tokens":400', '"input_tokens":777') + "\n" * 50,
    ],
    ids=["same size and time", "truncated", "rewritten and longer"],
)
def test_changed_log_is_never_answered_from_the_old_index(tmp_path, home, indexed, edit):
    path = busy_log().write(tmp_path / "s.jsonl")
    before, times = answers(path), path.stat()
    path.write_text(edit(path.read_text()))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert before != answers(path) == afresh(path, home)


def test_index_is_private_holds_no_text_and_its_damage_changes_nothing(tmp_path, home, indexed):
    path = busy_log().write(tmp_path / "s.jsonl")
    before = answers(path)
    (file,) = shelf(home)
    content = file.read_bytes()
    if os.name == "posix":
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not any(words in content for words in (b"totals", b"SELECT", b"Use tabs", b"a.sql"))
    for damaged in (content[:100], content[:200] + b"\0" + content[201:], b""):
        file.write_bytes(damaged)
        assert answers(path) == before


def test_oldest_indexes_make_room(home, monkeypatch):
    monkeypatch.setattr(blobs, "_MOST_BYTES_KEPT", 250)
    for age, name in enumerate("abc"):
        blobs.write_blob(name, b"x" * 100)
        os.utime(home / "cache" / "indexes" / name, (age, age))
    assert [file.name for file in shelf(home)] == ["b", "c"]


def test_record_nested_too_deep_is_skipped_by_its_line(tmp_path):
    log, deep = busy_log(), []
    for _ in range(300):
        deep = [deep]
    log.call("Bash", {"command": deep}, "ok")
    say(log, "more")
    document = ctxscope.load(log.write(tmp_path / "s.jsonl")).document()
    assert f"line {len(log.records) - 3}: nested more than 200" in document.warnings[0]


def pi_log(folder):
    log = pi_logs.busy()
    log.add("session_info", name="Mend the cart")
    return log.write(folder)


@pytest.mark.parametrize(("write", "index"), [(codex_log, codex_index), (pi_log, pi_index)])
def test_an_index_is_continued_from_any_line_and_holds_no_text(
    tmp_path, home, monkeypatch, write, index
):
    monkeypatch.setattr(index_cache, "_WORTH_STORING", 1)
    path = write(tmp_path)
    lines = path.read_bytes().splitlines(keepends=True)
    whole = answers(path)
    for length in range(1, len(lines)):
        path.write_bytes(b"".join(lines[:length]))
        run("turns", path)
        path.write_bytes(b"".join(lines))
        assert answers(path) == whole
    (file,) = shelf(home)
    base_prompt = ctxscope.load(path).document().parts[0].text.encode()
    texts = (b"total = 1", b"So far", b"Mend the cart", base_prompt)
    assert not any(words in file.read_bytes() for words in texts)

    monkeypatch.setattr(index.Index, "add", None)
    assert answers(path) == whole


def test_a_long_chain_of_pi_entries_is_stored(tmp_path, home, monkeypatch):
    monkeypatch.setattr(index_cache, "_WORTH_STORING", 1)
    log = pi_logs.Log().start()
    for number in range(3000):
        log.add("label", label=str(number))
    path = log.exchange("first").write(tmp_path)
    before = answers(path)
    monkeypatch.setattr(pi_index.Index, "add", None)
    assert answers(path) == before


@pytest.mark.parametrize(("write", "size"), [(codex_log, ": 5300"), (pi_log, ": 1200")])
def test_a_rewritten_log_is_not_answered_from_the_old_index(
    tmp_path, home, monkeypatch, write, size
):
    monkeypatch.setattr(index_cache, "_WORTH_STORING", 1)
    path = write(tmp_path)
    before, times = answers(path), path.stat()
    path.write_text(path.read_text().replace(size, ": 5400"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert before != answers(path) == afresh(path, home)


def test_a_stored_object_cannot_name_other_code():
    with pytest.raises(pickle.UnpicklingError, match="holds no getcwd"):
        pickles.unpack(pickle.dumps(os.getcwd), [JsonLines])
