"""`handoff` writes a Markdown note that stays under a number of tokens."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ctxscope.analysis.directives.typed_by_user import LATER_RULE_WINS
from ctxscope.analysis.handoff import Handoff
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line, printable
from ctxscope.report import numbers
from ctxscope.report.privacy import mask
from ctxscope.report.render.markdown import code

_MOST_COMMANDS = 5
_MOST_OF_A_LIST = 60
_CHARACTERS_FOR_THE_REQUEST = 1.0
"""The request gets this many for each token of the limit, which is about a third of the note."""


class _Section(NamedTuple):
    heading: str
    noun: str
    lines: Sequence[str]
    most: int = _MOST_OF_A_LIST


class HandoffNote(NamedTuple):
    text: str
    left_out: dict[str, int]


def write(handoff: Handoff, limit: int, count: Callable[[str], int]) -> HandoffNote:
    """Fill the sections in order of need, each from its newest line back, while the note fits."""
    sections = _sections(handoff, int(limit * _CHARACTERS_FOR_THE_REQUEST))
    rules, request, changed, read, commands, todos = range(len(sections))
    kept = [0] * len(sections)
    if count(_note(sections, kept).text) > limit:
        raise CtxscopeError(f"{limit} tokens is too few for even an empty note; raise --max-tokens")
    # The request gets its first line before the rules, which could otherwise crowd it out.
    for at, most in [
        (request, 1),
        *((at, sections[at].most) for at in (rules, request, todos, changed, commands, read)),
    ]:
        while kept[at] < min(len(sections[at].lines), most):
            kept[at] += 1
            if count(_note(sections, kept).text) > limit:
                kept[at] -= 1
                break
    return _note(sections, kept)


def _sections(handoff: Handoff, longest_request: int) -> list[_Section]:
    rules = [f"- {printable(directive.text)}" for directive in handoff.directives]
    commands = [
        f"- {'failed' if call.failed else 'passed'}: {code(one_line(mask(call.subject), 120))}"
        for call in handoff.commands
    ]
    return [
        _Section(
            f"## The user's standing rules, oldest first\n{LATER_RULE_WINS}",
            "rule",
            rules,
            len(rules),
        ),
        _Section(
            "## Current request",
            "prompt",
            [_quoted(prompt, longest_request) for prompt in handoff.request],
        ),
        _Section(
            "## Files changed",
            "changed file",
            [f"- {code(one_line(path))}" for path in handoff.changed],
        ),
        _Section(
            "## Files read", "read file", [f"- {code(one_line(path))}" for path in handoff.read]
        ),
        _Section("## Last commands", "command", commands, _MOST_COMMANDS),
        _Section(
            "## Open to-dos", "to-do", [f"- [ ] {one_line(todo, 160)}" for todo in handoff.todos]
        ),
    ]


def _quoted(prompt: str, longest: int) -> str:
    cut = f" [{len(prompt) - longest:,} more characters left out]" if len(prompt) > longest else ""
    return "\n".join(f"> {line}" for line in printable(prompt[:longest] + cut).split("\n"))


def _note(sections: Sequence[_Section], kept: Sequence[int]) -> HandoffNote:
    blocks = ["# Handoff"]
    left_out = {}
    for section, count in zip(sections, kept, strict=True):
        if count:
            blocks.append("\n".join([section.heading, *section.lines[-count:]]))
        if count < len(section.lines):
            left_out[section.noun] = len(section.lines) - count
    if left_out:
        listed = ", ".join(numbers.plural(number, noun) for noun, number in left_out.items())
        blocks.append(f"Left out, oldest first: {listed}.")
    return HandoffNote("\n\n".join(blocks) + "\n", left_out)
