"""This module packs an index for the cache. Its items name their file, which is not stored."""

import io
import pickle
from collections import Counter
from typing import Any

from ctxscope.agents.codex.log.index import Exchange, Index, Item
from ctxscope.agents.codex.truncation import OutputLimit
from ctxscope.agents.jsonl import JsonLines

_CLASSES = {cls.__name__: cls for cls in (Index, Exchange, Item, OutputLimit, Counter)}


class _Packer(pickle.Pickler):
    def persistent_id(self, obj: object) -> str | None:
        return "file" if type(obj) is JsonLines else None


class _Unpacker(pickle.Unpickler):
    file: JsonLines

    def persistent_load(self, pid: object) -> JsonLines:
        return self.file

    def find_class(self, module_name: str, global_name: str) -> Any:
        """Nothing but an index's own classes can be built, so a cache cannot run code."""
        if global_name not in _CLASSES:
            raise pickle.UnpicklingError(f"an index holds no {global_name}")
        return _CLASSES[global_name]


def pack(index: Index) -> bytes:
    packed = io.BytesIO()
    _Packer(packed).dump(index)
    return packed.getvalue()


def unpack(packed: bytes, file: JsonLines) -> Index:
    unpacker = _Unpacker(io.BytesIO(packed))
    unpacker.file = file
    index: Index = unpacker.load()
    return index
