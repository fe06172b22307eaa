"""These types hold a request's billed tokens, and what tokens cost."""

from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple, Self

TOKEN_RATES = ("input", "cache_read", "cache_write", "cache_write_1h", "output")


class CacheLifetime(NamedTuple):
    """A provider keeps an unused prefix for at least the first time, and at most the second."""

    shortest: timedelta
    longest: timedelta


FIVE_MINUTES = CacheLifetime(timedelta(minutes=5), timedelta(minutes=5))
ONE_HOUR = CacheLifetime(timedelta(hours=1), timedelta(hours=1))
UP_TO_AN_HOUR = CacheLifetime(timedelta(minutes=5), timedelta(hours=1))
"""Providers that cache unasked promise no more than this."""


class ServiceTier(StrEnum):
    """A provider sells the same model at several speeds, each at its own price."""

    STANDARD = "standard"
    FAST = "fast"
    FLEX = "flex"
    BATCH = "batch"


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """Usage is the tokens billed for one pass of a model. One turn can hold several passes."""

    model: str
    uncached: int = 0
    cache_read: int = 0
    cache_write: int = 0
    """This covers all cache writes, including the one-hour ones."""
    cache_write_1h: int = 0
    output: int = 0
    cache_lifetime: CacheLifetime = UP_TO_AN_HOUR
    tier: ServiceTier = ServiceTier.STANDARD
    region_factor: float = 1
    """The provider multiplies its token prices by this, to serve a request in one region only."""
    web_searches: int = 0

    @property
    def input(self) -> int:
        return self.uncached + self.cache_read + self.cache_write


@dataclass(frozen=True, slots=True, kw_only=True)
class Prices:
    """Prices are in US dollars for a million tokens."""

    input: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    output: float
    web_search: float = 0
    """This is the price of a single search."""

    def times(self, factor: float) -> Self:
        return replace(self, **{rate: getattr(self, rate) * factor for rate in TOKEN_RATES})

    def write_rate(self, usage: Usage) -> float:
        """Return the price of a cache write, at this request's mix of lifetimes."""
        for_an_hour = usage.cache_write_1h / usage.cache_write if usage.cache_write else 0
        return self.cache_write + (self.cache_write_1h - self.cache_write) * for_an_hour

    def cold_rate(self, usage: Usage) -> float:
        """Return the price of a token that the cache lacks, on a request like this one."""
        return self.write_rate(usage) if usage.cache_write else self.input

    def cost(self, usage: Usage) -> float:
        tokens = (
            usage.uncached * self.input
            + usage.cache_read * self.cache_read
            + (usage.cache_write - usage.cache_write_1h) * self.cache_write
            + usage.cache_write_1h * self.cache_write_1h
            + usage.output * self.output
        )
        return tokens / 1e6 + usage.web_searches * self.web_search


class Rates(NamedTuple):
    """These are the dollars for one token, on requests like some given one."""

    read: float = 0
    cold: float = 0
    """A token that the cache lacks costs this."""
    output: float = 0
    cache_seconds: float = 0
    """The provider keeps a prefix for this long at most."""


class PricedUsage(NamedTuple):
    usage: Usage
    prices: Prices | None
