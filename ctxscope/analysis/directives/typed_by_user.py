"""This module collects the directives that the user typed, to send again after a compaction."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ctxscope.analysis import directives
from ctxscope.analysis.matching import key_of
from ctxscope.model.segment import Segment

HOOK_OPENING = "Rules that the user typed earlier in this session, carried over by ctxscope"
LATER_RULE_WINS = "Where two disagree, the later one holds."

_LONGEST_SEARCHED = 20_000
"""In a longer prompt the middle is pasted, and the user's own words stand at its ends."""


class TypedDirective(NamedTuple):
    text: str
    turn: int
    is_retraction: bool


def typed_directives(segments: Iterable[tuple[int, Segment]]) -> list[TypedDirective]:
    """Return typed directives and later changes of mind, in order. Nothing else is ever read."""
    typed: dict[str, TypedDirective] = {}
    before_a_retraction: set[str] = set()
    for turn, segment in segments:
        for directive in _in_prompt(segment.text, turn) if segment.typed else ():
            key = key_of(directive.text)
            if directive.is_retraction and not typed:
                continue
            # A repeat matters only if something that could undo it came in between.
            if directive.is_retraction or key in before_a_retraction:
                typed.pop(key, None)
            before_a_retraction = (
                set(typed) if directive.is_retraction else before_a_retraction - {key}
            )
            typed.setdefault(key, directive)
    return list(typed.values())


def hook_text(typed: Sequence[TypedDirective], limit: int) -> str:
    """Write at most `limit` characters. The oldest go first, so no rule outlives its retraction."""
    lines = [f"- {directive.text}" for directive in typed]
    for start in range(len(lines)):
        left_out = [f"({start} earlier ones did not fit.)"] if start else []
        text = "\n".join(
            [f"{HOOK_OPENING}, oldest first. {LATER_RULE_WINS}", *left_out, *lines[start:]]
        )
        if len(text) <= limit:
            return text
    return ""


def _in_prompt(text: str, turn: int) -> list[TypedDirective]:
    if len(text) > _LONGEST_SEARCHED:
        half = _LONGEST_SEARCHED // 2
        ends = text[:half].rpartition("\n")[0], text[-half:].partition("\n")[2]
        return [directive for end in ends for directive in _in_prompt(end, turn)]
    found = {sentence.start: (sentence, False) for sentence in directives.in_chat(text)}
    found = {
        retraction.start: (retraction, True) for retraction in directives.retractions(text)
    } | found
    return [
        TypedDirective(" ".join(sentence.text.split()), turn, is_retraction)
        for _, (sentence, is_retraction) in sorted(found.items())
    ]
