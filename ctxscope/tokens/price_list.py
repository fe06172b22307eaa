"""Plain figures out of genai-prices, which is imported by the first question."""

import re
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING

from ctxscope.tokens.families import plain_name

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, PriceContext

# Anthropic's and OpenAI's words for the same offer.
_FAST: "PriceContext" = {"speed": "fast", "service_tier": "priority"}
_BEDROCK_ID = re.compile(r"(?:^|\.)(?:anthropic|amazon|meta|mistral|openai|deepseek|qwen)\.[a-z]")


def window(model: str) -> int | None:
    entry = _find(model)
    return None if entry is None else entry.context_window


def bands(model: str, day: date, fast: bool) -> list[tuple[int, int, dict[str, float]]]:
    """A day's rates, in order of the minute (UTC) and the request size from which they apply."""
    entry = _find(model)
    if entry is None:
        return []
    found = []
    for start in _changes_in_a_day(entry):
        listed = entry.get_prices(datetime.combine(day, start, UTC), _FAST if fast else None)
        minute = start.hour * 60 + start.minute
        found += [(minute, size, _rates(listed, size)) for size in _tier_sizes(listed)]
    return found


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
    """The provider, where the list cannot tell it from the name."""
    if _BEDROCK_ID.search(name):
        return "aws"
    if "@" in name:
        return "google"
    return "openai" if name.startswith(("codex", "chatgpt")) else None


def _changes_in_a_day(entry: "ModelInfo") -> list[time]:
    """Midnight, and the edges of any off-peak hours."""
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
        price = vars(listed).get(f"{kind}_mtok")
        return otherwise if price is None else float(calc_unit_price(price, 1, size, 1))

    uncached = rate("input", 0)
    cache_write = rate("cache_write", uncached)
    return {
        "input": uncached,
        "cache_read": rate("cache_read", uncached),
        "cache_write": cache_write,
        "cache_write_1h": rate("cache_write_1h", cache_write),
        "output": rate("output", 0),
    }
