"""A period is a stretch of time, which the user gives as an age such as `7d` or as a date."""

import math
import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

_AGE = re.compile(r"(\d{1,5}) ?([hdw])", re.IGNORECASE | re.ASCII)
_HOURS = {"h": 1, "d": 24, "w": 168}
_YEARS = range(1971, 3000)


class Period(NamedTuple):
    """Both ends are seconds since the epoch. The period holds its start, and not its end."""

    since: float = -math.inf
    until: float = math.inf

    def holds(self, moment: float | None) -> bool:
        """What has no time lies only in the period that has no ends."""
        return self == ALL_TIME if moment is None else self.since <= moment < self.until


ALL_TIME = Period()


def parse_moment(text: str, *, is_end: bool = False) -> float:
    """Read an age, a date or a time, in local time. A period that ends on a date includes it."""
    text = text.strip()
    if age := _AGE.fullmatch(text):
        return datetime.now().timestamp() - int(age[1]) * _HOURS[age[2].lower()] * 3600
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise ValueError(f"{text!r} is not a time; write it as 7d, 12h or 2026-03-31") from None
    if moment.year not in _YEARS:
        raise ValueError(f"{text!r} is not between the years {_YEARS[0]} and {_YEARS[-1]}")
    is_a_date = len(text) <= len("2026-03-31") and moment.time() == time()
    return (moment + timedelta(days=is_end and is_a_date)).timestamp()


def local_day(moment: float) -> date | None:
    """Return None for a time that no real log holds, and that the calendar may not reach."""
    return date.fromtimestamp(moment) if 0 < moment < 32_000_000_000 else None
