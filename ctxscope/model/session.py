"""A conversation, as analyses and screens see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from ctxscope.model.document import Document, Part, Section
from ctxscope.model.turn import Activity, Turn

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


def no_progress(task: str, done: int, total: int) -> None:
    """The progress listener for callers who don't listen."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Subagent:
    """A session that another one started."""

    ref: str
    label: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionSummary:
    """One row of a list of sessions."""

    ref: str
    agent: str
    id: str
    title: str
    cwd: str | None
    branch: str | None
    started: datetime | None
    updated: datetime | None
    turns: int
    peak: int | None
    cost: float | None


class Session(Protocol):
    """Turn numbers count from 1, or from the end when negative. Not safe across threads."""

    @property
    def ref(self) -> str:
        """A reference that opens this session again."""

    @property
    def agent(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def turns(self) -> Sequence[Turn]: ...

    @property
    def subagents(self) -> Sequence[Subagent]: ...

    @property
    def warnings(self) -> Sequence[str]: ...

    def document(self, turn: int = -1) -> Document: ...

    def activity(self, turn: int) -> Activity: ...

    def sections(self, part: Part, turn: int) -> Sequence[Section]:
        """An instruction file by heading, counted with that turn's tokenizer."""

    def refresh(self) -> bool:
        """Read what the agent has logged since, and say whether there was anything."""
