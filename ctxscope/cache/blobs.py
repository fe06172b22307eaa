"""This module keeps large values, such as a log's index, as files in the cache folder."""

import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

_BLOB_FOLDER = "indexes"
_MOST_BYTES_KEPT = 384 << 20
_CHECKSUM_BYTES = 4


def cache_folder() -> str:
    return os.environ.get("CTXSCOPE_CACHE_DIR") or _usual_folder()


@cache
def _usual_folder() -> str:
    import platformdirs

    return platformdirs.user_cache_dir("ctxscope", appauthor=False)


def add_checksum(name: bytes, value: bytes) -> bytes:
    """Put a checksum before a value, so that damage reads as a miss."""
    return zlib.crc32(value, zlib.crc32(name)).to_bytes(_CHECKSUM_BYTES) + value


def verify_checksum(name: bytes, stored: bytes) -> bytes | None:
    value = stored[_CHECKSUM_BYTES:]
    checksum = zlib.crc32(value, zlib.crc32(name)).to_bytes(_CHECKSUM_BYTES)
    return value if stored.startswith(checksum) else None


def read_blob(name: str) -> bytes | None:
    try:
        return verify_checksum(name.encode(), Path(cache_folder(), _BLOB_FOLDER, name).read_bytes())
    except OSError:
        return None


def write_blob(name: str, value: bytes) -> None:
    """Keep a large value, whole or not at all, at the expense of the oldest ones."""
    folder = Path(cache_folder(), _BLOB_FOLDER)
    draft = folder / f"{name}.{os.getpid()}"
    with suppress(OSError):
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        try:
            draft.touch(mode=0o600)
            draft.write_bytes(add_checksum(name.encode(), value))
            draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)
        room = _MOST_BYTES_KEPT
        files = ((file.stat(), file) for file in folder.iterdir())
        for status, file in sorted(files, key=lambda pair: -pair[0].st_mtime):
            if (room := room - status.st_size) < 0:
                file.unlink()
