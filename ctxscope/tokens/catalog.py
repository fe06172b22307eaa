"""Models' windows and dated prices. Answers are cached, since the price list is slow to import."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ctxscope.model.prices import Prices
from ctxscope.model.turn import Usage
from ctxscope.storage import facts as disk
from ctxscope.storage import installed
from ctxscope.tokens import price_list


class _Band(NamedTuple):
    """The prices from a minute of the day on, for requests of at least a size."""

    minute: int
    size: int
    prices: Prices


@cache
def window(model: str) -> int | None:
    """The most that the provider accepts. An agent may use less."""
    size: int | None = _remembered(f"window {model}", lambda: price_list.window(model))
    return size


def cost(usage: Usage, when: datetime | None, overrides: Mapping[str, float]) -> float | None:
    """US dollars at API prices, or None for a model with no known price."""
    rates = prices(usage, when, overrides)
    return None if rates is None else rates.cost(usage)


def prices(usage: Usage, when: datetime | None, overrides: Mapping[str, float]) -> Prices | None:
    """The rates for a request at its time (now, if unknown; UTC, if it has no zone).

    Overrides are keyed by the fields of `Prices`. For an unknown model, `input` and `output`
    suffice.
    """
    when = when or datetime.now(UTC)
    if when.tzinfo is not None:
        when = when.astimezone(UTC)
    minute = when.hour * 60 + when.minute
    for band in reversed(_bands(usage.model, when.date(), usage.fast)):
        if minute >= band.minute and usage.input >= band.size:
            return replace(band.prices, **overrides) if overrides else band.prices
    if "input" not in overrides or "output" not in overrides:
        return None
    as_input = dict.fromkeys(("cache_read", "cache_write", "cache_write_1h"), overrides["input"])
    return Prices(**{**as_input, **overrides})


@lru_cache(maxsize=4096)
def _bands(model: str, day: date, fast: bool) -> list[_Band]:
    rows = _remembered(f"bands {day} {fast} {model}", lambda: price_list.bands(model, day, fast))
    return [_Band(minute, size, Prices(**rates)) for minute, size, rates in rows]


def _remembered(question: str, answer: Callable[[], object]) -> Any:
    key = f"genai-prices {_list_version()} {question}"
    stored = disk.get(key)
    if stored is None:
        stored = json.dumps(answer()).encode()
        disk.put(key, stored)
    return json.loads(stored)


@cache
def _list_version() -> str:
    return installed.stamp("genai_prices")
