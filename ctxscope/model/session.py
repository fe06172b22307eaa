"""A conversation, as analyses and screens see it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Document, Part, Section
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Segment
from ctxscope.model.setup import Setup
from ctxscope.model.turn import Activity, Turn
from ctxscope.model.usage import Prices, Usage

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


def no_progress(task: str, done: int, total: int) -> None:
    """The progress listener for callers who don't listen."""


class Subagent(NamedTuple):
    """A session that another one started."""

    ref: str
    label: str


class SessionSummary(NamedTuple):
    """One row of a list of sessions."""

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
    cost: float | None


class TurnDelta(Protocol):
    """One turn in a pass over a session, as a change to the one before. Valid until the next.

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

    def segments(self) -> Iterable[Segment]:
        """Everything in the document, in order."""

    def kinds(self) -> Counter[Kind]:
        """Return the tokens of each kind, as this turn's document would."""

    def tokens(self, segment: Segment) -> int:
        """Return the size of a segment that the document holds, or that was just removed."""

    def part(self, segment: Segment) -> Part:
        """A segment of the document, as it stands on this turn."""


class Session(Protocol):
    """Turn numbers count from 1, or from the end when negative. Not safe across threads."""

    @property
    def ref(self) -> str:
        """A reference that opens this session again."""

    @property
    def agent(self) -> str: ...

    @property
    def is_repo_view(self) -> bool: ...

    @property
    def title(self) -> str: ...

    @property
    def turns(self) -> Sequence[Turn]: ...

    @property
    def subagents(self) -> Sequence[Subagent]: ...

    @property
    def warnings(self) -> Sequence[str]: ...

    def number(self, turn: int) -> int:
        """Return a turn's number from the start, or raise if the session has no such turn."""

    def document(self, turn: int = -1) -> Document: ...

    def activity(self, turn: int) -> Activity: ...

    def sections(self, part: Part, turn: int) -> Sequence[Section]:
        """An instruction file by heading, counted with that turn's tokenizer."""

    def file_lines(self, part: Part) -> Sequence[int]:
        """For each line of an instruction file's text, its number in the file."""

    def counter(self, turn: int) -> Callable[[str], int]:
        """Counts a text with that turn's tokenizer."""

    def billing(self, turn: int) -> tuple[Usage, Prices | None] | None: ...

    def branch(self, turn: int) -> Sequence[int]:
        """The turns that led to this one, across compactions, and then itself."""

    def segments(self, turn: int) -> Iterator[tuple[int, Segment]]:
        """A branch once, uncounted and with each segment's turn, to the last reply's results."""

    def iter_deltas(self, turns: Sequence[int]) -> Iterator[TurnDelta]:
        """One pass over these turns, in which each text is read and counted once."""

    def compaction_plan(self, document: Document) -> CompactionPlan:
        """What a compaction just after this document's reply and its results would do."""

    def find_forged_notice(self, segment: Segment) -> int | None:
        """Return the offset of text that poses as a notice from any known agent."""

    def setup(self) -> Setup | None:
        """None where the project's files are not on this machine."""

    def refresh(self) -> bool:
        """Read what the agent has logged since, and say whether there was anything."""
