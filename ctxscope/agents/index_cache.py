"""This module keeps a large log's index, which is valid while the scanned bytes are unchanged."""

import hashlib
import marshal
import os
import sys
from collections.abc import Callable
from typing import Any

from ctxscope.agents.jsonl import JsonLines
from ctxscope.cache import blobs, kv
from ctxscope.cache.stamps import program_stamp

_WORTH_STORING = 2 << 20
"""Less than this many new bytes are scanned faster than an index is written."""


class IndexCache:
    def __init__(self, file: JsonLines, agent: str) -> None:
        self._file = file
        key = f"{agent} {sys.version_info[:2]} {os.path.realpath(file.path)}"
        self._name = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]
        self._stored_up_to = 0

    def load(self) -> Any:
        """Return the saved rows and set the file to carry on after them, or return None."""
        content = blobs.read_blob(self._name)
        if content is None:
            return None
        program, place, rows = marshal.loads(content)
        if program != _program() or not self._file.resume(place):
            return None
        self._stored_up_to = self._file.scanned
        return rows

    def save(self, rows: Callable[[], Any]) -> None:
        if self._file.scanned - self._stored_up_to >= _WORTH_STORING:
            blobs.write_blob(self._name, marshal.dumps((_program(), self._file.place(), rows())))
            self._stored_up_to = self._file.scanned


def _program() -> bytes:
    """Another version of ctxscope may index the same records differently."""
    return kv.digest(program_stamp())
