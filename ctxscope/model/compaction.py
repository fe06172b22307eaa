"""These types describe what an agent's compaction does to the parts of a document."""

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
    """The agent sends it again from disk."""
    MAYBE = "maybe"
    """The agent may attach the file again, depending on times on disk."""
    CLEARED = "cleared"
    """The agent removes it before the summary is written."""
    SUMMARISED = "summarised"
    """Only what the summary retains is left."""


SURVIVING = frozenset({Fate.KEPT, Fate.RELOADED})


@dataclass(frozen=True, slots=True, kw_only=True)
class PartFate:
    part: Part
    fate: Fate
    why: str
    tokens_after: int
    """The part is expected to hold this many tokens afterwards."""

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
    """A plan is an agent's own compaction policy, applied to one turn."""

    part_fates: tuple[PartFate, ...]
    """These cover the document's parts, and then the turn's reply and its results."""
    usual_summary: int
    """This agent's summaries tend to take this many tokens."""
    reloaded_file: str
    """The agent sends this instruction file again after every compaction."""
    clears_results: bool = False
    """The agent removes old tool results first, before any summary."""
