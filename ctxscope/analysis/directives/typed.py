"""The user's own standing words, from the whole of a branch, to carry into an emptied window."""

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
    """Typed directives and later changes of mind, in order. Nothing else is ever read."""
    said: dict[str, TypedDirective] = {}
    before_a_retraction: set[str] = set()
    for turn, segment in segments:
        for each in _in_prompt(segment.text, turn) if segment.typed else ():
            key = key_of(each.text)
            if each.is_retraction and not said:
                continue
            # A repeat matters only if something that could undo it came in between.
            if each.is_retraction or key in before_a_retraction:
                said.pop(key, None)
            before_a_retraction = set(said) if each.is_retraction else before_a_retraction - {key}
            said.setdefault(key, each)
    return list(said.values())


def hook_text(said: Sequence[TypedDirective], limit: int) -> str:
    """At most `limit` characters, or none. The oldest go first: no rule outlives its retraction."""
    lines = [f"- {each.text}" for each in said]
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
        return [each for end in ends for each in _in_prompt(end, turn)]
    found = {each.start: (each, False) for each in directives.in_chat(text)}
    found = {each.start: (each, True) for each in directives.retractions(text)} | found
    return [
        TypedDirective(" ".join(sentence.text.split()), turn, is_retraction)
        for _, (sentence, is_retraction) in sorted(found.items())
    ]
