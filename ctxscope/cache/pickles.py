"""This module packs objects for the cache. It builds only named classes, so no cache runs code."""

import io
import pickle
from collections.abc import Iterable
from typing import Any


def pack(value: object, left_out: type | None = None) -> bytes:
    """Objects of the type `left_out` are not stored. `unpack` puts its `stand_in` for each."""

    class Packer(pickle.Pickler):
        def persistent_id(self, obj: object) -> str | None:
            return "left out" if type(obj) is left_out else None

    packed = io.BytesIO()
    (Packer if left_out else pickle.Pickler)(packed).dump(value)
    return packed.getvalue()


def unpack(packed: bytes, classes: Iterable[type], stand_in: object = None) -> Any:
    allowed = {cls.__name__: cls for cls in classes}

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, pid: object) -> object:
            return stand_in

        def find_class(self, module_name: str, global_name: str) -> type:
            if global_name not in allowed:
                raise pickle.UnpicklingError(f"this cache holds no {global_name}")
            return allowed[global_name]

    return Unpacker(io.BytesIO(packed)).load()
