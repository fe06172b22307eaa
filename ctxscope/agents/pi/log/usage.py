"""This module reads what each pass of a model was billed for."""

from collections.abc import Iterable

from ctxscope.agents.pi.log.index import Charge
from ctxscope.model.usage import FIVE_MINUTES, ONE_HOUR, UP_TO_AN_HOUR, Prices, Usage
from ctxscope.wire.json_values import as_object, as_usage_count

_RATES = {
    "input": "input",
    "cache_read": "cacheRead",
    "cache_write": "cacheWrite",
    "output": "output",
}
_HOUR_TO_INPUT_RATIO = 2
_DEAREST_TOKEN = 1


def usage_of(charge: Charge) -> Usage:
    """`input` leaves out the cache, and `output` includes the reasoning."""
    tokens = {rate: as_usage_count(charge.usage.get(key)) for rate, key in _RATES.items()}
    for_an_hour = min(as_usage_count(charge.usage.get("cacheWrite1h")), tokens["cache_write"])
    usual = FIVE_MINUTES if "claude" in charge.served_by else UP_TO_AN_HOUR
    return Usage(
        model=charge.served_by,
        uncached=tokens["input"],
        cache_read=tokens["cache_read"],
        cache_write=tokens["cache_write"],
        cache_write_1h=for_an_hour,
        output=tokens["output"],
        cache_lifetime=ONE_HOUR if for_an_hour else usual,
    )


def implied_prices(charges: Iterable[Charge]) -> Prices | None:
    """The client logs a cost of zero for a model whose price it does not know."""
    rates: dict[str, float] = {}
    for charge in charges:
        costs = as_object(charge.usage.get("cost"))
        for rate, key in _RATES.items():
            tokens, cost = as_usage_count(charge.usage.get(key)), costs.get(key)
            is_mixed = key == "cacheWrite" and charge.usage.get("cacheWrite1h")
            if (
                isinstance(cost, int | float)
                and 0 <= cost < tokens * _DEAREST_TOKEN
                and not is_mixed
            ):
                rates.setdefault(rate, cost / tokens * 1e6)
    if not rates.get("input") or "output" not in rates:
        return None
    as_input = dict.fromkeys(_RATES, rates["input"])
    return Prices(**as_input | rates, cache_write_1h=rates["input"] * _HOUR_TO_INPUT_RATIO)
