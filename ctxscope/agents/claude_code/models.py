"""This module looks a model up in `facts`, however its name is spelled."""

import re
from functools import lru_cache

from ctxscope.agents.claude_code import facts
from ctxscope.agents.claude_code.facts import Generation, MessageLayout
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.model.usage import Prices, ServiceTier, Usage
from ctxscope.wire.json_values import as_text

LONG_SUFFIX = "[1m]"

_GENERATION = re.compile(r"claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?")
_NOT_CLAUDE = (9, 9)
"""The client treats a model that it does not know as its newest."""


def generation(model: str) -> tuple[int, int] | None:
    """Return (4, 5) for `claude-sonnet-4-5-20250929`, and None for a model that is not Claude."""
    found = _GENERATION.search(_without_alias(model))
    return (int(found[1]), int(found[2] or 0)) if found else None


def canonical_name(model: str) -> str:
    """Return a model's name without its date, its `[1m]`, or what Bedrock and Vertex add."""
    found = _GENERATION.search(_without_alias(model))
    return found[0].replace(".", "-") if found else model.lower().removesuffix(LONG_SUFFIX)


def asks_for_long_window(model: str) -> bool:
    return model.lower().endswith(LONG_SUFFIX)


def chosen_model(settings: Settings) -> str:
    """Return the model that a new session starts with."""
    chosen = (settings.variable("ANTHROPIC_MODEL") or as_text(settings.value("model"))).strip()
    name = chosen.lower().removesuffix(LONG_SUFFIX)
    alias = {"": "default", "opusplan": "sonnet"}.get(name, name)
    if alias not in facts.ALIASES:
        return chosen
    model = settings.variable(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL") or facts.ALIASES[alias]
    return model + LONG_SUFFIX if asks_for_long_window(chosen) else model


def message_layout(model: str) -> MessageLayout:
    return _facts_of(model).layout


def native_window(model: str) -> int | None:
    return _facts_of(model).window if generation(model) else None


def characters_a_token(model: str) -> int:
    return _facts_of(model).characters_a_token


def forgets_thinking(model: str, version: str) -> bool:
    """Say whether the API drops earlier thinking at each prompt. Later clients ask it not to."""
    known = generation(model) or _NOT_CLAUDE
    is_old = known < (4, 5) or (known == (4, 5) and "opus" not in model)
    return is_old and not facts.KEEPS_THINKING.holds(version)


def compacts_only_on_error(model: str, window: int, version: str) -> bool:
    """Say whether the client waits for the API to refuse a request, and has no threshold."""
    is_long = window > facts.STANDARD_WINDOW
    if not facts.OLD_MODELS_WAIT_FOR_AN_ERROR.holds(version):
        return is_long and facts.HAS_NO_LONG_THRESHOLD.holds(version)
    known = generation(model) or _NOT_CLAUDE
    return known <= (4, 5) or (known == (4, 6) and is_long)


def unlisted_prices(usage: Usage) -> Prices | None:
    prices = facts.UNLISTED_PRICES.get(canonical_name(usage.model))
    is_fast = usage.tier is ServiceTier.FAST
    return prices.times(facts.FAST_MODE_FACTOR) if prices and is_fast else prices


def _without_alias(model: str) -> str:
    return facts.ALIASES.get(model.lower().removesuffix(LONG_SUFFIX), model.lower())


@lru_cache(maxsize=256)
def _facts_of(model: str) -> Generation:
    known = generation(model) or _NOT_CLAUDE
    return next(row for row in facts.GENERATIONS if known >= row.first)
