import hashlib
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxscope.agents import text_places
from ctxscope.assembly import list_sessions
from ctxscope.assembly.result_cache import ResultCache
from ctxscope.model.text import one_line
from fixtures.claude_log import ClaudeLog, usage
from tests.support.running import run


def install(home, prompt, title=None):
    log = ClaudeLog()
    log.prompt(prompt)
    log.reply("Done.", usage=usage(1_000, output=100))
    if title:
        log.title(title)
    return log.install(home)


def listed(**options):
    return run("sessions", "--all", "--json", **options).json["sessions"]


@pytest.mark.parametrize(
    ("prompt", "title", "shown"),
    [
        ('Rename "zanzibar"\n  to café.', None, 'Rename "zanzibar" to café.'),
        ("zanzibar " * 200, None, ("zanzibar " * 11) + "…"),
        ("Go on.", "The zanzibar table", "The zanzibar table"),
    ],
)
def test_a_second_list_reads_only_the_title_from_a_log(home, monkeypatch, prompt, title, shown):
    install(home, prompt, title)
    saved, save = [], ResultCache.save
    monkeypatch.setattr(ResultCache, "save", lambda c, value: (saved.append(value), save(c, value)))
    first = listed()
    assert [session["title"] for session in first] == [shown]
    assert len(saved) == 1
    assert "zanzibar" not in repr(saved)
    monkeypatch.setattr(list_sessions, "open_discovered", lambda *_: pytest.fail("read again"))
    assert listed() == first


def test_a_title_that_the_log_spells_otherwise_is_worked_out_again(home):
    install(home, "<command-name>/review</command-name>\n<command-args>167</command-args>")
    assert [listed()[0]["title"] for _ in range(2)] == ["/review 167"] * 2


def test_a_log_rewritten_at_the_same_size_and_time_is_read_again(home):
    path = install(home, "Fix the totals.")
    assert listed()[0]["peak"] == 1_000
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b'"input_tokens":1000', b'"input_tokens":9000'))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert listed()[0]["peak"] == 9_000


def test_a_project_known_only_by_its_hash_does_not_depend_on_an_earlier_list(home, tmp_path):
    chats = home / ".gemini/tmp" / hashlib.sha256(os.fsencode(tmp_path)).hexdigest() / "chats"
    chats.mkdir(parents=True)
    messages = [
        {"id": "1", "type": "user", "content": "Fix the totals."},
        {"id": "2", "type": "gemini", "content": "Done.", "model": "gemini-2.5-pro"},
    ]
    chat = {"sessionId": "abc", "projectHash": chats.parent.name, "messages": messages}
    (chats / "session-abc.json").write_text(json.dumps(chat))
    found = [listed(cwd=folder)[0]["cwd"] for folder in (home, tmp_path, home)]
    assert found == [None, str(tmp_path), None]


@given(st.text(min_size=1), st.booleans())
def test_a_place_that_is_found_gives_the_same_line(tmp_path_factory, text, as_ascii):
    log = tmp_path_factory.mktemp("log") / "s.jsonl"
    log.write_bytes(json.dumps({"text": f"Fix {text}"}, ensure_ascii=as_ascii).encode())
    line = one_line(f"Fix {text}", 20)
    place = text_places.find_line(log, line)
    assert place
    assert text_places.read_line(log, place, len(line)) == line
