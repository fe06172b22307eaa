"""This module counts with ctok's own engine. It stores ctok's model, which is slow to build.

It calls functions that are internal to the pinned release. A differential test holds its counts
to those of ctok's public function.
"""

from functools import cache
from typing import Any

from ctok import engine, main  # type: ignore[import-untyped]

from ctxscope.cache import blobs, kv, pickles
from ctxscope.cache.stamps import ctok_stamp


def token_count(text: str, version: str) -> int:
    model = _model(version)
    return int(model.message_overhead + len(engine.tile(text, model)[1]))


@cache
def _model(version: str) -> Any:
    name = kv.digest(f"model {ctok_stamp(version)}").hex()
    if stored := blobs.read_blob(name):
        return pickles.unpack(stored, (main.TokenizerModel, engine.ByteFloor, engine.ReverseTrie))
    # ctok's shared model remembers characters that it has counted, so a new one is stored.
    model = main._model.__wrapped__(main._family(version))
    blobs.write_blob(name, pickles.pack(model))
    return model
