"""What an agent's compaction does to the parts of a document."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ctxscope.model.document import Part


class Fate(StrEnum):
    KEPT = "kept"
    RELOADED = "reloaded"
    """Sent again from disk."""
    MAYBE = "maybe"
    """A file that may be attached again, depending on times on disk."""
    CLEARED = "cleared"
    """Removed before the summary is written."""
    SUMMARISED = "summarised"
    """Only what the summary retains is left."""


SURVIVING = frozenset({Fate.KEPT, Fate.RELOADED})


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    part: Part
    fate: Fate
    why: str
    returning: int
    """How many tokens it is expected to hold afterwards."""


class Outlook(NamedTuple):
    """An agent's own policy, applied to one turn."""

    outcomes: tuple[Outcome, ...]
    """For the document's parts, then for the turn's reply and its results."""
    usual_summary: int
    """The tokens that this agent's summaries tend to take."""
    durable_file: str
    """The instruction file that is sent again after every compaction."""
    clears_results: bool = False
    """Whether old tool results are removed first, before any summary."""
