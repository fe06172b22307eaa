"""This module keeps small values between runs, in one SQLite file.

Keys are stored as hashes, so the file holds no conversation text. It only ever saves time:
whatever goes wrong with it is a miss.
"""

import atexit
import hashlib
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ctxscope.cache.blobs import add_checksum, cache_folder, verify_checksum

FILE_NAME = "facts-1.sqlite"
BATCH_SIZE = 2000
_LOCK_WAIT_SECONDS = 0.5
_LARGEST_FILE = 120 << 20


class _Store:
    """A store holds one folder's cache file, and the writes that wait for it."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._path = Path(folder, FILE_NAME)
        self._pending: dict[bytes, bytes] = {}
        self._db: sqlite3.Connection | None = None
        try:
            self._open()
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def get(self, key: bytes) -> bytes | None:
        if key in self._pending or self._db is None:
            return self._pending.get(key)
        try:
            row = self._db.execute("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
        except sqlite3.Error as error:
            self._give_up(error)
            return None
        if row is None or not isinstance(row[0], bytes):
            return None
        return verify_checksum(key, row[0])

    def put(self, key: bytes, value: bytes) -> None:
        self._pending[key] = value
        if len(self._pending) >= BATCH_SIZE:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._disconnect()
        with suppress(OSError):
            # Starting afresh is as good as any eviction: what is still wanted is soon back.
            if self._path.stat().st_size > _LARGEST_FILE:
                self._path.unlink()

    def _open(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(mode=0o600)
        self._db = sqlite3.connect(self._path, _LOCK_WAIT_SECONDS, check_same_thread=False)
        self._db.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
            "CREATE TABLE IF NOT EXISTS facts (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID"
        )

    def _flush(self) -> None:
        rows = [(key, add_checksum(key, value)) for key, value in self._pending.items()]
        self._pending.clear()
        if self._db is None or not rows:
            return
        try:
            with self._db:
                self._db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        """Go on without the file. A damaged one is removed, so that the next run starts afresh."""
        self._disconnect()
        if getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                self._path.unlink()

    def _disconnect(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None


_lock = threading.Lock()

_store: _Store | None = None


def get(key: str) -> bytes | None:
    """Return what was `put` under this key, if it is still there."""
    with _lock:
        return _current_store().get(digest(key))


def put(key: str, value: bytes) -> None:
    """Keep a value. The key must name all that it depends on; the value is stored as it is."""
    with _lock:
        _current_store().put(digest(key), value)


def cached_number(key: str, work_out: Callable[[], int]) -> int:
    """Return the number kept under this key. If there is none, work it out and keep it."""
    if (stored := get(key)) is not None:
        return int(stored)
    value = work_out()
    put(key, b"%d" % value)
    return value


@atexit.register
def close() -> None:
    """Write what is waiting and let go of the file. The next use opens it again."""
    global _store
    with _lock:
        if _store is not None:
            _store.close()
            _store = None


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()[:16]


def _current_store() -> _Store:
    global _store
    folder = cache_folder()
    if _store is None or _store.folder != folder:
        if _store is not None:
            _store.close()
        _store = _Store(folder)
    return _store
