"""The folder in which ctxscope keeps what it can always work out again."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

_SHELF = "indexes"
_SHELF_BYTES = 384 << 20
_CHECKSUM_BYTES = 4


def location() -> str:
    if chosen := os.environ.get("CTXSCOPE_CACHE_DIR"):
        return chosen
    import platformdirs

    return platformdirs.user_cache_dir("ctxscope", appauthor=False)


def seal(name: bytes, value: bytes) -> bytes:
    """A value behind a checksum, so that damage reads as a miss."""
    return zlib.crc32(value, zlib.crc32(name)).to_bytes(_CHECKSUM_BYTES) + value


def unseal(name: bytes, sealed: bytes) -> bytes | None:
    value = sealed[_CHECKSUM_BYTES:]
    checksum = zlib.crc32(value, zlib.crc32(name)).to_bytes(_CHECKSUM_BYTES)
    return value if sealed.startswith(checksum) else None


def fetch(name: str) -> bytes | None:
    try:
        return unseal(name.encode(), Path(location(), _SHELF, name).read_bytes())
    except OSError:
        return None


def shelve(name: str, value: bytes) -> None:
    """Keep a large value, whole or not at all, at the expense of the oldest ones."""
    shelf = Path(location(), _SHELF)
    draft = shelf / f"{name}.{os.getpid()}"
    with suppress(OSError):
        shelf.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        shelf.mkdir(mode=0o700, exist_ok=True)
        try:
            draft.touch(mode=0o600)
            draft.write_bytes(seal(name.encode(), value))
            draft.replace(shelf / name)
        finally:
            draft.unlink(missing_ok=True)
        room = _SHELF_BYTES
        for status, file in sorted(
            ((f.stat(), f) for f in shelf.iterdir()), key=lambda each: -each[0].st_mtime
        ):
            if (room := room - status.st_size) < 0:
                file.unlink()
