"""The ledger's hash is the SHA-256 of compact JSON with sorted keys, as JavaScript writes it."""

import hashlib
import json
import math

_string = json.JSONEncoder(ensure_ascii=False).encode


class CanonicalJson(bytes):
    """These bytes are already in canonical form."""


def digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def canonical(value: object) -> bytes:
    if isinstance(value, CanonicalJson):
        return value
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be", "surrogatepass"))
        return b"{%b}" % b",".join([canonical(key) + b":" + canonical(value[key]) for key in keys])
    if isinstance(value, list):
        return b"[%b]" % b",".join([canonical(item) for item in value])
    # `backslashreplace` writes a lone surrogate as the escape that JavaScript uses.
    text = _number(value) if isinstance(value, float) else _string(value)
    return text.encode("utf-8", "backslashreplace")


def _number(value: float) -> str:
    from decimal import Decimal

    if not math.isfinite(value):
        return "null"
    if value == 0:
        return "0"
    shortest = Decimal(repr(value)).normalize()
    return format(shortest, "f" if 1e-6 <= abs(value) < 1e21 else "e")
