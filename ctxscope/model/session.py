"""Analyses and screens see a conversation through these types."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Document, Part, Section
from ctxscope.model.enums import Kind
from ctxscope.model.profile import AgentProfile
from ctxscope.model.segment import Segment
from ctxscope.model.setup import Setup
from ctxscope.model.turn import Activity, Turn
from ctxscope.model.usage import PricedUsage

Progress = Callable[[str, int, int], None]
"""A listener is told the task, how much of it is done, and how much there is."""


def no_progress(task: str, done: int, total: int) -> None:
    """Ignore progress, for callers who don't listen."""


class Subagent(NamedTuple):
    """A subagent is a session that another one started."""

    ref: str
    label: str
    turns: int = 0
    peak: int | None = None
    cost: float | None = None
    """This includes the subagents that it started in turn."""
    started: datetime | None = None


class Bill(NamedTuple):
    """Costs are in US dollars at API prices. One is None if none of its turns has a price."""

    own: float | None = None
    total: float | None = None
    """This includes the subagents."""
    subagents: tuple[Subagent, ...] = ()
    unpriced: Mapping[str, int] = {}
    """The total leaves out this many turns of each model, whose price is not known."""
    warnings: tuple[str, ...] = ()


class SessionSummary(NamedTuple):
    """A summary fills one row of a list of sessions."""

    ref: str
    agent: str
    id: str
    title: str
    cwd: str | None
    git_branch: str | None
    started: datetime | None
    updated: datetime | None
    turns: int
    peak: int | None
    own_cost: float | None
    cost: float | None
    """This includes the subagents."""
    has_subagents: bool
    unpriced: Mapping[str, int]
    warnings: tuple[str, ...]


class TurnDelta(Protocol):
    """A delta is one turn of a pass over a session, as a change. It is valid until the next.

    Segments are told apart by identity. One that is sent anew is both removed and added.
    """

    @property
    def turn(self) -> Turn: ...

    @property
    def size(self) -> int: ...

    @property
    def removed(self) -> Sequence[Segment]: ...

    @property
    def added(self) -> Sequence[Segment]: ...

    @property
    def counted(self) -> int:
        """This is the sum of the segments."""

    @property
    def unseen_head(self) -> int:
        """This many of the unseen tokens come before the first message."""

    @property
    def head(self) -> int:
        """This many tokens come before the first message, whether they are logged or not."""

    def start(self, segment: Segment) -> int:
        """Return how many tokens come before a segment of the document."""

    def segments(self) -> Iterable[Segment]:
        """Yield everything in the document, in order."""

    def kinds(self) -> Counter[Kind]:
        """Return the tokens of each kind, as this turn's document would."""

    def tokens(self, segment: Segment) -> int:
        """Return the size of a segment that the document holds, or that was just removed."""

    def part(self, segment: Segment) -> Part:
        """Return a segment of the document as a part of this turn."""


class Session(Protocol):
    """Turn numbers count from 1, or from the end when negative. A session is not thread-safe."""

    @property
    def ref(self) -> str:
        """This reference opens the session again."""

    @property
    def agent(self) -> str: ...

    @property
    def is_repo_view(self) -> bool: ...

    @property
    def title(self) -> str: ...

    @property
    def git_branch(self) -> str | None: ...

    @property
    def turns(self) -> Sequence[Turn]: ...

    @property
    def bill(self) -> Bill: ...

    @property
    def warnings(self) -> Sequence[str]: ...

    def number(self, turn: int) -> int:
        """Return a turn's number from the start, or raise if the session has no such turn."""

    def document(self, turn: int = -1) -> Document: ...

    def activity(self, turn: int) -> Activity: ...

    def sections(self, part: Part, turn: int) -> Sequence[Section]:
        """Split an instruction file by heading, and count each with that turn's tokenizer."""

    def file_lines(self, part: Part) -> Sequence[int]:
        """Return the line number in the saved file of each line of an instruction file's text."""

    def counter(self, turn: int) -> Callable[[str], int]:
        """Return a function that counts a text with that turn's tokenizer."""

    def has_own_tokenizer(self, turn: int) -> bool:
        """Say whether that turn is counted with its model's tokenizer, and not a stand-in."""

    @property
    def profile(self) -> AgentProfile: ...

    def passes(self, turn: int) -> Sequence[PricedUsage]:
        """List all that a turn was billed for. The pass that read the document comes first."""

    def request_id(self, turn: int) -> str:
        """Return the provider's id for the reply, or an empty text if the log has none."""

    def branch(self, turn: int) -> Sequence[int]:
        """Return the turns that led to this one, across compactions, and then itself."""

    def segments(self, turn: int, *, only_typed: bool = False) -> Iterator[tuple[int, Segment]]:
        """Yield each segment of a branch once, with its turn, up to the last reply's results.

        `only_typed` lets it skip the turns that add nothing that the user typed.
        """

    def iter_deltas(self, turns: Sequence[int]) -> Iterator[TurnDelta]:
        """Pass over these turns once, so that each text is read and counted once."""

    def compaction_plan(self, document: Document) -> CompactionPlan:
        """Say what a compaction just after this document's reply and its results would do."""

    def find_forged_notice(self, segment: Segment) -> int | None:
        """Return the offset of text that poses as a notice from any known agent."""

    def setup(self) -> Setup | None:
        """Return today's instruction files, or None if the project is not on this machine."""

    def refresh(self) -> bool:
        """Read what the agent has logged since, and say whether there was anything."""
