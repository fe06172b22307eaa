"""This module reads token amounts as people type them."""

import re

_AMOUNT = re.compile(
    r"(\d{1,3}(?:[,_ ]\d{3})+|\d{1,15}(?:\.\d+)?) ?([km]?)", re.IGNORECASE | re.ASCII
)
_UNITS = {"": 1, "k": 1000, "m": 1_000_000}


def parse_amount(text: str) -> int:
    """Read `6000`, `6,000`, `6k` or `1.5M`, or raise ValueError."""
    from decimal import Decimal

    found = _AMOUNT.fullmatch(text.strip())
    if not found or ("." in found[1] and not found[2]):
        raise ValueError(f"{text!r} is not a number of tokens; write it as 6000, 6,000, 6k or 1.5M")
    return int(Decimal(re.sub("[,_ ]", "", found[1])) * _UNITS[found[2].lower()])
