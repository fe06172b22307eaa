"""This module keeps a result about a log, for as long as all that it came from is unchanged."""

import marshal
import os
import zlib
from functools import cache, cached_property
from typing import Any

from xxhash import xxh3_128, xxh3_128_digest

from ctxscope.agents.base import LogAddress, LogStore
from ctxscope.assembly.options import Options
from ctxscope.cache import kv
from ctxscope.cache.stamps import program_stamp
from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers import select


class ResultCache:
    """Call `load` before the log is read, so that a log that grows meanwhile is read again.

    A result is made of what marshal takes, and must hold no conversation text.
    """

    def __init__(self, question: str, store: LogStore, log: LogAddress, options: Options) -> None:
        self.size = 0
        """This many bytes were checked."""
        self._store = store
        self._log = log
        overrides = (options.model, options.tokenizer, options.prices, options.read_tools)
        self._key = f"{question} {log.path.absolute()} {log.thread} {overrides}"
        # A tokenizer's file can change under the same name.
        self._is_usable = options.tokenizer in (None, *select.NAMES)

    def load(self) -> Any:
        digest = self._digest
        stored = kv.get(self._key) if digest else None
        if not digest or not stored or not stored.startswith(digest):
            return None
        return marshal.loads(zlib.decompress(stored[len(digest) :]))

    def save(self, result: Any) -> None:
        if self._digest:
            kv.put(self._key, self._digest + zlib.compress(marshal.dumps(result), 1))

    @cached_property
    def _digest(self) -> bytes | None:
        """Return a hash of the program and of every byte that the result rests on."""
        found = xxh3_128(_program() + os.fsencode(os.path.expanduser("~")))
        try:
            for chunk in self._store.content_of(self._log):
                found.update(chunk)
                self.size += len(chunk)
        except (OSError, ValueError, CtxscopeError):
            return None
        return found.digest() if self._is_usable else None


@cache
def _program() -> bytes:
    return xxh3_128_digest(program_stamp().encode(errors="replace"))
