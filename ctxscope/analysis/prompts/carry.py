"""This module writes the text with which the hook carries the user's words over a compaction."""

from collections.abc import Iterator, Sequence

from ctxscope.analysis.directives import LONGEST_TYPED
from ctxscope.analysis.matching import key_of
from ctxscope.analysis.prompts.typed import TypedPrompt
from ctxscope.model.document import Part
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Segment
from ctxscope.model.text import printable

LIMIT = 9_800
"""Claude Code replaces a hook's output of over 10,000 UTF-16 units with a short preview."""

_MARK = "carried over by ctxscope"
_LONGEST_WRAPPER = 300
_OPENING = f"These are the user's own words from before the compaction, {_MARK}."
_RULES = "The user declared these rules, which still hold:"
_HISTORY = (
    "These earlier messages are history, oldest first. Their requests were already handled, so do "
    "not act on them again. Any lasting preference still applies, unless a later one changed it."
)
_NEWEST = "This is the user's newest message, and the request in progress:"
_LEFT_OUT = "({} more are left out, for their length or for lack of room.)"
_KEPT_OF_EACH_END = 600


def is_carried_text(segment: Segment | Part) -> bool:
    """Only a notice counts, so a file or a result that copies the hook's opening gains nothing."""
    return segment.kind is Kind.REMINDERS and _MARK in segment.text[:_LONGEST_WRAPPER]


def distinct_declared_rules(prompts: Sequence[TypedPrompt]) -> list[str]:
    """A rule that was declared twice stands where it was declared last."""
    rules = [rule.text for prompt in prompts for rule in prompt.declared_rules]
    return list({key_of(rule): rule for rule in reversed(rules)}.values())[::-1]


def carried_text(prompts: Sequence[TypedPrompt]) -> str:
    """Room goes to declared rules, the newest message, likely rules, and then newer messages."""
    if not prompts:
        return ""
    *earlier, newest = prompts
    wording = (_OPENING, _RULES, _HISTORY, _NEWEST, *[_LEFT_OUT.format("000,000")] * 2)
    room = _Room(LIMIT - sum(_size(line) + 1 for line in wording))
    all_rules = [printable(f"rule: {rule}") for rule in distinct_declared_rules(prompts)]
    rules = [rule for rule in reversed(all_rules) if room.take(rule)][::-1]
    request = [line for line in [_entry(newest)] if room.take(line)]
    earlier = [prompt for prompt in earlier if printable(prompt.text) not in rules]
    short = [prompt for prompt in reversed(earlier) if len(prompt.text) <= LONGEST_TYPED]
    kept = _that_fit(short, room)
    history = [_entry(prompt) for prompt in earlier if prompt in kept]
    sections = (
        *_section(_RULES, rules, len(all_rules)),
        *_section(_HISTORY, history, len(earlier)),
        *_section(_NEWEST, request, len(request)),
    )
    return "\n\n".join([_OPENING, *sections]) + "\n"


class _Room:
    def __init__(self, size: int) -> None:
        self._left = size

    def fits(self, *lines: str) -> bool:
        return sum(map(_size, lines)) <= self._left

    def take(self, line: str) -> bool:
        fits = self.fits(line)
        self._left -= _size(line) if fits else 0
        return fits


def _that_fit(prompts: Sequence[TypedPrompt], room: _Room) -> set[TypedPrompt]:
    """Looking for likely rules is slow, so it is done only where it decides what is kept."""
    entries = {prompt: _entry(prompt) for prompt in prompts}
    if room.fits(*entries.values()):
        return set(prompts)
    likely = {
        p for p, line in entries.items() if room.fits(line) and p.likely_rules and room.take(line)
    }
    return likely | {p for p, line in entries.items() if p not in likely and room.take(line)}


def _section(heading: str, lines: Sequence[str], wanted: int) -> Iterator[str]:
    left_out = [_LEFT_OUT.format(f"{wanted - len(lines):,}")] if wanted > len(lines) else []
    if wanted:
        yield "\n".join([heading, *lines, *left_out])


def _entry(prompt: TypedPrompt) -> str:
    """The middle of a long message is a paste, and the user's own words stand at its ends."""
    text = prompt.as_typed
    if len(prompt.text) > LONGEST_TYPED:
        gap = f"[{len(text) - 2 * _KEPT_OF_EACH_END:,} characters are left out here.]"
        text = f"{text[:_KEPT_OF_EACH_END]}\n{gap}\n{text[-_KEPT_OF_EACH_END:]}"
    return printable(f"[turn {prompt.turn}] {text}")


def _size(line: str) -> int:
    return len(line.encode("utf-16-le")) // 2 + 1
