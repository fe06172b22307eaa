"""What a user can override when opening a source."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ctxscope.model.session import Progress, no_progress


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    agent: str | None = None
    model: str | None = None
    window: int | None = None
    tokenizer: str | None = None
    prices: Mapping[str, float] = field(default_factory=dict)
    """Dollars for a million tokens, by the field names of `Prices`."""
    progress: Progress = no_progress
