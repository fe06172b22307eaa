"""This module looks up windows and dated prices. It caches them, as the list is slow to load."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ctxscope.cache import kv
from ctxscope.cache.stamps import library_stamp
from ctxscope.model.usage import Prices, ServiceTier, Usage
from ctxscope.tokens.tokenizers.select import plain_name

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, PriceContext


# Each holds Anthropic's and OpenAI's words for the same offer.
_TIERS: dict[ServiceTier, "PriceContext"] = {
    ServiceTier.FAST: {"speed": "fast", "service_tier": "priority"},
    ServiceTier.FLEX: {"service_tier": "flex"},
    ServiceTier.BATCH: {"processing": "batch"},
}
_AFTER_EVERY_CHANGE = datetime(2100, 1, 1, tzinfo=UTC)
_CACHE_FORMAT = 2
_BEDROCK_ID = re.compile(r"(?:^|\.)(?:anthropic|amazon|meta|mistral|openai|deepseek|qwen)\.[a-z]")


UnlistedPrices = Callable[[Usage], Prices | None]
"""Such a function knows the prices of some models that the catalog lacks."""


class _Band(NamedTuple):
    """These prices apply from a minute of the day on, to requests of at least a size."""

    minute: int
    size: int
    prices: Prices


@cache
def window(model: str) -> int | None:
    """Return the most that the provider accepts. An agent may use less."""
    size: int | None = _cached(f"window {model}", lambda: _listed_window(model))
    return size


def prices(
    usage: Usage,
    when: datetime | None,
    overrides: Mapping[str, float],
    unlisted: UnlistedPrices | None = None,
) -> Prices | None:
    """Return the rates for a request at its time (now, if unknown; UTC, if it has no zone).

    Overrides are keyed by the names in `TOKEN_RATES`, or by `MODEL:RATE` for one model. For an
    unknown model, `input` and `output` suffice.
    """
    overrides = overrides and _overrides_for(usage.model, overrides)
    known = _listed_prices(usage, when or datetime.now(UTC)) or (unlisted and unlisted(usage))
    if known:
        known = known if usage.region_factor == 1 else known.times(usage.region_factor)
        return replace(known, **overrides) if overrides else known
    if "input" not in overrides or "output" not in overrides:
        return None
    as_input = dict.fromkeys(("cache_read", "cache_write", "cache_write_1h"), overrides["input"])
    return Prices(**{**as_input, **overrides})


def _overrides_for(model: str, overrides: Mapping[str, float]) -> dict[str, float]:
    keys = [(*key.rpartition(":")[::2], dollars) for key, dollars in overrides.items()]
    shared = {rate: dollars for name, rate, dollars in keys if not name}
    return shared | {rate: dollars for name, rate, dollars in keys if name.lower() == model.lower()}


def _listed_prices(usage: Usage, when: datetime) -> Prices | None:
    if when.tzinfo is not None:
        when = when.astimezone(UTC)
    minute = when.hour * 60 + when.minute
    for band in reversed(_bands(usage.model, when.date(), usage.tier)):
        if minute >= band.minute and usage.input >= band.size:
            return band.prices
    return None


@lru_cache(maxsize=4096)
def _bands(model: str, day: date, tier: ServiceTier) -> list[_Band]:
    rows = _cached(f"bands {day} {tier} {model}", lambda: _listed_bands(model, day, tier))
    return [_Band(minute, size, Prices(**rates)) for minute, size, rates in rows]


def _cached(question: str, answer: Callable[[], object]) -> Any:
    key = f"genai-prices {_list_version()} {_CACHE_FORMAT} {question}"
    stored = kv.get(key)
    if stored is None:
        stored = json.dumps(answer()).encode()
        kv.put(key, stored)
    return json.loads(stored)


@cache
def _list_version() -> str:
    return library_stamp("genai_prices")


def _listed_window(model: str) -> int | None:
    entry = _find(model)
    return None if entry is None else entry.context_window


def _listed_bands(
    model: str, day: date, tier: ServiceTier
) -> list[tuple[int, int, dict[str, float]]]:
    """List a day's rates, by the minute (UTC) and the request size from which they apply."""
    entry = _find(model)
    if entry is None:
        return []
    found = []
    for start in _changes_in_a_day(entry):
        listed = _prices_of_tier(entry, datetime.combine(day, start, UTC), tier)
        minute = start.hour * 60 + start.minute
        found += [(minute, size, _rates(listed, size)) for size in _tier_sizes(listed)]
    return found


def _prices_of_tier(entry: "ModelInfo", when: datetime, tier: ServiceTier) -> "ModelPrice":
    """The catalog dates some tiers from when it listed them, though they were sold before."""
    standard = entry.get_prices(when)
    if tier is ServiceTier.STANDARD:
        return standard
    listed = entry.get_prices(when, _TIERS[tier])
    if vars(listed) == vars(standard) == vars(entry.get_prices(_AFTER_EVERY_CHANGE)):
        return entry.get_prices(_AFTER_EVERY_CHANGE, _TIERS[tier])
    return listed


def _find(model: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    name = plain_name(model)
    last = name.rpartition("/")[2]
    for reference, provider in ((last, _host(last)), (name, None), (last, None)):
        try:
            return get_snapshot().find_provider_model(reference, None, provider, None)[1]
        except LookupError:
            continue
    return None


def _host(name: str) -> str | None:
    """Return the provider, where the list cannot tell it from the name."""
    if _BEDROCK_ID.search(name):
        return "aws"
    if "@" in name:
        return "google"
    return "openai" if name.startswith(("codex", "chatgpt")) else None


def _changes_in_a_day(entry: "ModelInfo") -> list[time]:
    """Return midnight, and the edges of any off-peak hours."""
    from genai_prices.types import TimeOfDateConstraint

    changes = {time(0)}
    for price in entry.prices if isinstance(entry.prices, list) else ():
        if isinstance(hours := price.constraint, TimeOfDateConstraint):
            changes |= {edge.replace(tzinfo=None) for edge in (hours.start_time, hours.end_time)}
    return sorted(changes)


def _tier_sizes(listed: "ModelPrice") -> list[int]:
    tiers = [tier for rate in vars(listed).values() for tier in getattr(rate, "tiers", ())]
    return sorted({0, *(tier.start + 1 for tier in tiers)})


def _rates(listed: "ModelPrice", size: int) -> dict[str, float]:
    """A kind of token with no rate of its own is billed as the wider kind it belongs to."""
    from genai_prices.types import calc_unit_price

    def rate(kind: str, otherwise: float) -> float:
        price = getattr(listed, kind, None)
        return otherwise if price is None else float(calc_unit_price(price, 1, size, 1))

    uncached = rate("input_mtok", 0)
    cache_write = rate("cache_write_mtok", uncached)
    return {
        "input": uncached,
        "cache_read": rate("cache_read_mtok", uncached),
        "cache_write": cache_write,
        "cache_write_1h": rate("cache_write_1h_mtok", cache_write),
        "output": rate("output_mtok", 0),
        "web_search": rate("web_searches_kcount", 0) / 1000,
    }
