"""This module reads limits as people type them."""

import math
import re
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from ctxscope.model.parse_amount import parse_amount

_PERCENT = re.compile(r"(\d{1,6}(?:\.\d+)?) ?%", re.ASCII)
_DOLLARS = re.compile(r"\$?(\d{1,3}(?:,\d{3})+|\d{1,9})(\.\d+)?", re.ASCII)


class Unit(StrEnum):
    TOKENS = "tokens"
    DOLLARS = "dollars"


class Limit(NamedTuple):
    amount: float
    is_percent: bool = False

    def of(self, whole: float) -> float:
        """Return the limit itself, or that percentage of `whole` in whole tokens."""
        if not self.is_percent:
            return self.amount
        return int(Decimal(str(self.amount)) * Decimal(whole) / 100)


def parse_limit(typed: object, unit: Unit, *, may_be_percent: bool) -> Limit:
    """Read a limit, or raise ValueError."""
    if isinstance(typed, bool) or not isinstance(typed, int | float | str):
        raise ValueError(f"must be a number of {unit}")
    if not isinstance(typed, str) and not 0 <= typed < math.inf:
        raise ValueError(f"must be 0 or more {unit}, not {typed}")
    text = str(typed).strip()
    if percent := _PERCENT.fullmatch(text):
        if not may_be_percent:
            raise ValueError(f"must be in {unit}: only `peak` and `max_growth` take a percentage")
        return Limit(float(percent[1]), is_percent=True)
    if unit is Unit.TOKENS:
        return Limit(parse_amount(text.removesuffix(".0") if isinstance(typed, float) else text))
    if isinstance(typed, str) and not _DOLLARS.fullmatch(text):
        raise ValueError(f'{text!r} is not a number of dollars; write it as 2.5 or "$2.50"')
    return Limit(float(text.removeprefix("$").replace(",", "")))
