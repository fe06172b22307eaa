"""These types declare the JSON of `cost`. Amounts are US dollars at API prices."""

from typing_extensions import TypedDict

from ctxscope.analysis.cache_miss import MissReason
from ctxscope.analysis.cost.extensions import UseState
from ctxscope.analysis.cost.groupings import GroupKey
from ctxscope.analysis.cost.unlogged import Unlogged
from ctxscope.analysis.cost.what_if import Lever
from ctxscope.model.basis import Basis
from ctxscope.model.enums import Action, ExtensionType


class BilledTokens(TypedDict):
    input: int
    """These were neither read from the cache nor written to it."""
    cache_write: int
    cache_read: int
    output: int


class UnpricedModel(TypedDict):
    model: str
    requests: int
    tokens: int


class CostRow(TypedDict):
    key: str
    """`(other)` holds whatever the grouping does not cover."""
    cost: float
    tokens: int
    """A part counts once for each request that carried it."""
    count: int
    """This is the calls of a command, file, tool, server, skill or subagent, the parts of a kind,
    and the requests of anything else."""


class MissGroup(TypedDict):
    """Together these are the row `cache_misses`."""

    reason: MissReason
    in_head: int
    """In this many of them, the prefix broke in the tools or the system prompt."""
    cost: float
    """This was paid above the price of reading the tokens from the cache."""
    tokens: int
    count: int
    source: str
    turn: int
    """This turn of `source` had the dearest of them."""
    broke_at: int
    """The cache served this many tokens on that turn."""


class RoundTrips(TypedDict):
    """The replies to these requests only waited, or only updated a to-do list."""

    action: Action
    cost: float
    """This was for reading the context again. It is part of the rows, and no row of its own."""
    count: int


class ExtensionUse(TypedDict):
    type: ExtensionType
    name: str
    sessions: int
    """The logs of this many sessions show that it was sent."""
    requests: int
    tokens: int | None
    """Its listing or definitions took this many tokens of one request, if a log holds them."""
    cost: float | None
    """This is for sending those, and not for using it."""
    uses: int
    state: UseState


class NotIncluded(TypedDict):
    """This was billed, and is in no usage record."""

    what: Unlogged
    low: float
    high: float
    count: int
    basis: Basis


class Saving(TypedDict):
    """The agent's behaviour is held fixed. Savings overlap, so never add them."""

    lever: Lever
    tokens: int | None
    """This is the size at which to compact, the cap, or the cut."""
    low: float
    likely: float
    high: float
    times: int
    """The change would have applied this many times."""
    basis: Basis


class Cost(TypedDict):
    sessions: int
    requests: int
    """This many requests have usage, with those of subagents."""
    unpriced: int
    """This many of them have no known price. They count in the tokens, and cost 0."""
    unpriced_models: list[UnpricedModel]
    total: float
    tokens: BilledTokens
    total_basis: Basis
    basis: Basis
    """This is the basis of the split into rows."""
    by: GroupKey
    rows: list[CostRow]
    """These are complete, add up to `total`, and have the dearest first."""
    misses: list[MissGroup]
    round_trips: list[RoundTrips]
    extensions: list[ExtensionUse]
    not_included: list[NotIncluded]
    savings: list[Saving]
    what_if: Saving | None
