"""This module gets a model's prices from the cost that the client logged for it."""

import math
from dataclasses import replace

from ctxscope.agents.claude_code import models
from ctxscope.model.usage import Prices, Usage
from ctxscope.wire.json_values import Json, as_count, as_object

_USUAL_RATIOS = Prices(input=1, cache_read=0.1, cache_write=1.25, cache_write_1h=2, output=5)
_WEB_SEARCH = 0.01


def logged_prices(cost_state: Json, model: str) -> Prices | None:
    """The log has one total for a model, so this scales known rates until they give that total."""
    if cost_state.get("hasUnknownModelCost"):  # The client has guessed, too.
        return None
    by_model = as_object(cost_state.get("modelUsage"))
    name = models.canonical_name(model)
    figures = next(
        (as_object(f) for m, f in by_model.items() if models.canonical_name(m) == name), {}
    )
    dollars = figures.get("costUSD")
    if not isinstance(dollars, int | float):
        return None
    written = as_count(figures.get("cacheCreationInputTokens"))
    usage = Usage(
        model=model,
        uncached=as_count(figures.get("inputTokens")),
        cache_read=as_count(figures.get("cacheReadInputTokens")),
        cache_write=written,
        cache_write_1h=min(as_count(figures.get("cacheCreationEphemeral1hInputTokens")), written),
        output=as_count(figures.get("outputTokens")),
    )
    dollars -= as_count(figures.get("webSearchRequests")) * _WEB_SEARCH
    rates = models.unlisted_prices(usage) or _USUAL_RATIOS
    expected = rates.cost(usage)
    if not expected or not 0 < dollars < math.inf:
        return None
    return replace(rates.times(dollars / expected), web_search=_WEB_SEARCH)
