"""What an agent's compaction does to the parts of a document."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

from ctxscope.model.document import Part

ALWAYS_SENT = "The agent sends this with every request."
SENT_AGAIN = "The agent sends this again."
REPLACED_BY_SUMMARY = "The summary replaces this."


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
class PartFate:
    part: Part
    fate: Fate
    why: str
    tokens_after: int
    """How many tokens it is expected to hold afterwards."""

    @classmethod
    def kept(cls, part: Part, why: str) -> Self:
        return cls(part=part, fate=Fate.KEPT, why=why, tokens_after=part.tokens)

    @classmethod
    def reloaded(cls, part: Part, why: str) -> Self:
        return cls(part=part, fate=Fate.RELOADED, why=why, tokens_after=part.tokens)

    @classmethod
    def summarised(cls, part: Part, why: str) -> Self:
        return cls(part=part, fate=Fate.SUMMARISED, why=why, tokens_after=0)


class CompactionPlan(NamedTuple):
    """An agent's own policy, applied to one turn."""

    part_fates: tuple[PartFate, ...]
    """For the document's parts, then for the turn's reply and its results."""
    usual_summary: int
    """The tokens that this agent's summaries tend to take."""
    reloaded_file: str
    """The instruction file that is sent again after every compaction."""
    clears_results: bool = False
    """Whether old tool results are removed first, before any summary."""
