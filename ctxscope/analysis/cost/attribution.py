"""An attribution says what each part of a session cost. It holds names and figures, and no text.

These types are plain tuples, so that the cache can store thousands of them and load them at once.
Costs are in US dollars at API prices, and rates are the dollars for one token.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ctxscope.model.usage import Rates


class Overhead(StrEnum):
    """A bill has these rows beside the kinds of a document."""

    UNSEEN_HEAD = "unseen_head"
    CACHE_MISSES = "cache_misses"
    OUTPUT = "output"
    SUBAGENTS = "subagents"
    SIDE_REQUESTS = "side_requests"
    """These are summaries, web searches and further passes, which no document holds."""


class Role(StrEnum):
    """A role says how some tokens came to be there."""

    CALL = "call"
    RESULT = "result"
    LISTING = "listing"
    """They tell the model of a tool, skill or subagent, whether or not it is ever used."""
    OTHER = "other"


class Subject(NamedTuple):
    """A cost is booked to these names. Those that do not apply are empty."""

    kind: str
    """This is a `Kind` or an `Overhead`."""
    role: str = Role.OTHER.value
    action: str = ""
    tool: str = ""
    command: str = ""
    is_compound: bool = False
    """The call ran several commands, and `command` names the first."""
    path: str = ""
    server: str = ""
    skill: str = ""
    subagent: str = ""
    is_built_in: bool = False
    """The listed skill or subagent comes with the agent."""
    folder: str = ""
    """The listed skill's file lies in a folder of this name."""


class CarriedPart(NamedTuple):
    """Requests are numbered within their thread, from 0."""

    subject: int
    """This is a position in the thread's subjects."""
    tokens: int
    start: int
    first: int
    end: int
    """This is the first request without it."""
    entry_cost: float
    """Its first request paid this. Each later one paid its own `carry_rate`."""
    entry_tokens: float


class Miss(NamedTuple):
    tokens: float
    cost: float
    """This is what was paid above the price of reading those tokens from the cache."""
    reason: str
    """This is a `MissReason`."""
    cause: str
    is_in_head: bool
    """The prefix broke before the first message, which points at the tools or the system prompt."""
    skill: str = ""
    """The model changed just as this skill was invoked."""


class Request(NamedTuple):
    """A request that is not billed, or has no price, has a cost of 0."""

    turn: int
    id: str
    time: float | None
    model: str
    prompt: int
    """The user's latest prompt came on this turn. It is 0 before the first."""
    pause: float
    """This many seconds passed since its parent."""
    compacted_from: int
    """A compaction has just replaced a document of this size. It is 0 on other turns."""
    size: int
    head: int
    rates: Rates
    is_billed: bool = False
    is_priced: bool = False
    cost: float = 0
    uncached: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0
    new_tokens: float = 0
    new_cost: float = 0
    old_rate: float = 0
    """Each token that an earlier request had brought in cost this, apart from a miss."""
    carry_rate: float = 0
    carry_weight: float = 0
    """Each token of a carried part stands for this many billed ones. It is 1 on most turns."""
    miss: Miss | None = None
    charges: Sequence[tuple[int, float, float]] = ()
    """These are the subject, cost and tokens of all that is no part, such as the reply."""
    unlogged_output: tuple[int, int] = (0, 0)
    """The reply held between this many and that many tokens more than the log reports."""

    @property
    def tokens(self) -> int:
        return self.uncached + self.cache_write + self.cache_read + self.output

    @property
    def old_cost(self) -> float:
        """Return what it cost to read again all that was already there."""
        return (self.size - self.new_tokens) * self.old_rate


class ThreadRole(StrEnum):
    MAIN = "main"
    SUBAGENT = "subagent"
    SUMMARY = "summary"


class Thread(NamedTuple):
    """A thread has a context of its own. It is the session itself, or something that it started."""

    role: str
    """This is a `ThreadRole`."""
    ref: str
    type: str
    """This is a subagent's type, if the log gives it."""
    start_size: int
    """A new session would begin with this many tokens, as this one did."""
    added_size: int
    """About this many of those were added by the user, as instructions, skills and servers."""
    is_estimated: bool
    """The model's own tokenizer was not at hand, so the split between parts is an estimate."""
    overcounted: int
    """On this many turns the parts came to more than was reported, and were scaled down."""
    subjects: Sequence[Subject]
    requests: Sequence[Request]
    parts: Sequence[CarriedPart]


class SessionAttribution(NamedTuple):
    ref: str
    agent: str
    id: str
    cwd: str
    warnings: Sequence[str]
    threads: Sequence[Thread]
    """The session's own thread comes first."""
