"""What tokens cost."""

from dataclasses import dataclass

from ctxscope.model.turn import Usage


@dataclass(frozen=True, slots=True, kw_only=True)
class Prices:
    """US dollars for a million tokens."""

    input: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    output: float

    def write_rate(self, usage: Usage) -> float:
        """The price of a cache write, at the lifetime that this request asked for."""
        return self.cache_write_1h if usage.cache_write_1h else self.cache_write

    def cost(self, usage: Usage) -> float:
        return (
            usage.uncached * self.input
            + usage.cache_read * self.cache_read
            + (usage.cache_write - usage.cache_write_1h) * self.cache_write
            + usage.cache_write_1h * self.cache_write_1h
            + usage.output * self.output
        ) / 1e6
