import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ctxscope.cache import kv as cache
from ctxscope.tokens.tokenizers.base import Memo
from tests.tokens.support import in_new_process, needs_ctok


@pytest.fixture
def file(home):
    yield home / "cache" / cache.FILE_NAME
    cache.close()


def store(key, value):
    cache.put(key, value)
    cache.close()


def test_a_fact_is_there_before_and_after_it_is_written():
    cache.put("cut \ud83d", b"")
    assert cache.get("cut \ud83d") == b""
    cache.close()
    assert (cache.get("cut \ud83d"), cache.get("other")) == (b"", None)


def test_writes_wait_for_a_full_batch(file):
    for number in range(cache.BATCH_SIZE + 5):
        cache.put(str(number), b"x")
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT count(*) FROM facts").fetchone() == (cache.BATCH_SIZE,)


def test_each_folder_keeps_its_own_facts(tmp_path, monkeypatch):
    cache.put("key", b"first")
    with monkeypatch.context() as patch:
        patch.setenv("CTXSCOPE_CACHE_DIR", str(tmp_path))
        assert cache.get("key") is None
    assert cache.get("key") == b"first"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX folders and modes")
def test_the_default_folder_is_the_users_and_private(home, monkeypatch):
    monkeypatch.delenv("CTXSCOPE_CACHE_DIR")
    store("key", b"value")
    (path,) = home.rglob(cache.FILE_NAME)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path.parent, path)] == [0o700, 0o600]


def test_threads_share_the_cache():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: cache.put(str(number), b"%d" % number), range(3000)))
        found = list(pool.map(lambda number: cache.get(str(number)), range(3000)))
    assert found == [b"%d" % number for number in range(3000)]


@pytest.mark.parametrize(
    ("name", "library"),
    [pytest.param("claude-4.8", "ctok", marks=needs_ctok), ("cl100k", "tiktoken")],
)
def test_a_warm_run_loads_no_vocabulary_and_the_file_holds_no_text(name, library, file):
    ask = (
        f"[count(text) for t in [select.by_name({name!r})] for count in (t.count, t.count_embedded)"
        " for text in ('a', 'swordfish\\n', 'swordfish ' * 100)]"
    )
    counts, imported = in_new_process(ask)
    assert imported == [library]
    assert in_new_process(ask) == (counts, [])
    assert b"swordfish" not in file.read_bytes()


@pytest.mark.parametrize("intact_bytes", [0, 100, 4096])
def test_a_corrupt_file_is_a_miss_and_is_replaced(intact_bytes, file):
    store("key", b"value")
    file.write_bytes(file.read_bytes()[:intact_bytes].ljust(8192, b"\xff"))
    assert in_new_process("cache.get('key')") == (None, [])
    store("key", b"again")
    assert cache.get("key") == b"again"


def test_a_damaged_value_is_a_miss(file):
    store("key", b"123456")
    file.write_bytes(file.read_bytes().replace(b"123456", b"923456"))
    assert cache.get("key") is None


def test_a_folder_that_cannot_be_made_changes_no_answer(file):
    file.parent.write_text("in the way")
    assert in_new_process("select.by_name('cl100k').count('hello world')")[0] == 2


def test_a_locked_file_is_still_read_and_loses_only_new_facts(file):
    store("old", b"value")
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert (
            in_new_process("[cache.put('new', b'x'), cache.get('old').decode()][1]")[0] == "value"
        )
    assert cache.get("new") is None


@pytest.mark.parametrize(
    "limit", ["query_only = ON", "max_page_count = 2"], ids=["read-only", "full"]
)
def test_a_file_that_takes_no_writes_keeps_what_it_has(limit, monkeypatch):
    store("old", b"value")
    connect = sqlite3.connect

    def limited(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute(f"PRAGMA {limit}")
        return db

    monkeypatch.setattr(sqlite3, "connect", limited)
    store("new", b"x" * 100_000)
    assert (cache.get("old"), cache.get("new")) == (b"value", None)


def test_the_memo_is_bounded_in_entries_and_in_their_size():
    memo = Memo(len, capacity=3)
    assert [memo["x" * size] for size in (1, 2, 3, 4, 1000)] == [1, 2, 3, 4, 1000]
    assert list(memo) == ["xxxx"]
