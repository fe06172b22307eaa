from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import product

import genai_prices
import pytest

from ctxscope.model.usage import Prices, ServiceTier, Usage
from ctxscope.tokens import pricing
from tests.tokens.support import in_new_process

NOVEMBER = datetime(2026, 11, 20, 12, tzinfo=UTC)
TIMES = [
    NOVEMBER,
    datetime(2026, 2, 10, 0, 29, 59),
    datetime(2026, 2, 10, 0, 30),
    datetime(2026, 2, 10, 16, 30),
    # Both are on the other side of a change of price in UTC.
    datetime(2026, 3, 12, 20, tzinfo=timezone(timedelta(hours=-8))),
    datetime(2026, 3, 13, 5, tzinfo=timezone(timedelta(hours=9))),
]


def cost(usage, when, overrides):
    prices = pricing.prices(usage, when, overrides)
    return prices and prices.cost(usage)


def usage_of(model, size=50_000, tier=ServiceTier.STANDARD):
    cached = {"cache_read": size - 9000, "cache_write": 8000, "cache_write_1h": 3000}
    return Usage(model=model, uncached=1000, output=700, tier=tier, **cached)


def their_cost(usage, when, provider=None, context=None):
    theirs = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        cache_write_1h_tokens=usage.cache_write_1h,
        output_tokens=usage.output,
    )
    price = genai_prices.calc_price(
        theirs,
        usage.model,
        provider_id=provider,
        genai_request_timestamp=when,
        price_context=context,
    )
    return pytest.approx(float(price.total_price))


@pytest.mark.parametrize(
    ("model", "provider"),
    [
        ("claude-opus-5-5", "anthropic"),
        ("claude-opus-4-6", "anthropic"),
        ("claude-sonnet-4-5-20250929", "anthropic"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "aws"),
        ("global.anthropic.claude-opus-5-5", "aws"),
        ("claude-sonnet-4-5@20250929", "google"),
        ("gpt-5.5", "openai"),
        ("codex-mini-latest", "openai"),
        ("gemini-2.5-pro", "google"),
        ("deepseek-chat", "deepseek"),
    ],
)
def test_costs_equal_the_librarys_across_dates_and_tiers(model, provider):
    for when, size in product(TIMES, (10_000, 200_000, 200_001, 272_000, 272_001)):
        usage = usage_of(model, size)
        assert cost(usage, when, {}) == their_cost(usage, when, provider), (when, size)


@pytest.mark.parametrize(
    ("model", "context"),
    [("claude-opus-5-5", {"speed": "fast"}), ("gpt-5.5", {"service_tier": "priority"})],
)
def test_fast_mode_costs_more(model, context):
    fast = cost(usage_of(model, tier=ServiceTier.FAST), NOVEMBER, {})
    assert fast == their_cost(usage_of(model), NOVEMBER, context=context)
    assert fast > cost(usage_of(model), NOVEMBER, {})


def test_a_turn_with_no_time_has_todays_price():
    usage = usage_of("claude-opus-4-6", 300_000)
    assert cost(usage, None, {}) == their_cost(usage, None)


@pytest.mark.parametrize(
    "model",
    [
        "Claude-Haiku-4-5",
        "claude-haiku-4-5[1m]",
        "anthropic/claude-haiku-4.5",
        "claude-haiku-4-5@20251001",
        "arn:aws:bedrock:us-east-1:0:inference-profile/us.anthropic.claude-haiku-4-5-20251001-v1:0",
    ],
)
def test_a_window_is_found_under_any_spelling(model):
    assert pricing.window(model) == 200_000


@pytest.mark.parametrize("model", ["", "home-made", "<synthetic>", "claude-\ud83d"])
def test_an_unknown_model_has_no_window_or_price(model):
    assert pricing.window(model) is None
    assert cost(usage_of(model), NOVEMBER, {}) is None
    assert cost(usage_of(model), NOVEMBER, {"input": 1}) is None


def test_an_override_replaces_one_rate():
    usage = usage_of("claude-opus-5-5")
    listed = pricing.prices(usage, NOVEMBER, {})
    assert pricing.prices(usage, NOVEMBER, {"input": 0}) == replace(listed, input=0)


def test_input_and_output_suffice_for_an_unknown_model():
    given = {"input": 2, "output": 8, "cache_read": 0.5}
    expected = Prices(cache_write=2, cache_write_1h=2, **given)
    assert pricing.prices(usage_of("home-made"), None, given) == expected


def test_a_warm_run_imports_the_list_only_when_its_version_is_new():
    ask = (
        "[[pricing.window(m), repr(pricing.prices(Usage(model=m), datetime(2026, 5, 1), {}))]"
        " for m in ('gpt-5', 'home-made')]"
    )
    setup = "from datetime import datetime\n"
    upgraded = "from ctxscope.cache import stamps; stamps.library_stamp = lambda name: '99'"
    answers, imported = in_new_process(ask, setup)
    assert imported == ["genai_prices"]
    assert in_new_process(ask, setup) == (answers, [])
    assert in_new_process(ask, setup + upgraded) == (answers, ["genai_prices"])
