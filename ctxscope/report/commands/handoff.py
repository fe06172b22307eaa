"""`handoff` writes a Markdown note that stays under a number of tokens."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ctxscope.analysis.handoff import Dated, Handoff
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import ToolCall
from ctxscope.model.text import one_line, printable
from ctxscope.report import excerpts, numbers
from ctxscope.report.masking import mask
from ctxscope.report.render.markdown import code

_MOST_COMMANDS = 5
_MOST_FILES_READ = 10
_GAP = "> […]"
_HIDES_A_FAILURE = re.compile(r"[|;]|(?<!\\)\n|(?<![&>])&(?![&>])")
"""The exit status leaves out a background job, and all but the end of a pipeline or a sequence."""


class HandoffNote(NamedTuple):
    text: str
    left_out: dict[str, int]


@dataclass
class _Section:
    heading: str
    lines: Sequence[str]
    order: Sequence[int]
    """The lines get room in this order."""
    share: float
    """The section gets this share of the note before any other gets more."""
    noun: str | None = None
    """A list says how many of these it left out. An excerpt marks its gaps."""
    kept: set[int] = field(default_factory=set)

    def text(self) -> str:
        lines = [self.heading]
        for at, line in enumerate(self.lines):
            if at in self.kept:
                lines.append(line)
            elif not self.noun and lines[-1] != _GAP:
                lines.append(_GAP)
        return "\n".join(lines)


def write(handoff: Handoff, limit: int, count: Callable[[str], int]) -> HandoffNote:
    """Give each section its share in order of need, and then hand out the room that is left."""
    sections = _sections(handoff, max(limit // 3, 60))
    by_need = [sections[name] for name in _BY_NEED]

    def fits() -> bool:
        return count(_note(sections.values()).text) <= limit

    if not fits():
        raise CtxscopeError(f"{limit} tokens is too few for even an empty note; raise --max-tokens")
    for factor in (1, 2, limit):
        for section in by_need:
            for at in (at for at in section.order if at not in section.kept):
                is_first = not section.kept and section.share > 0
                section.kept.add(at)
                allowance = limit * (section.share or (factor > 1) / 20) * factor
                if not (is_first or count(section.text()) <= allowance) or not fits():
                    section.kept.remove(at)
                    break
    return _note(sections.values())


_BY_NEED = (
    "declared", "requests", "replies", "state", "goal", "likely", "todos", "plan", "summary",
    "changed", "commands", "read",
)  # fmt: skip


def _sections(handoff: Handoff, longest: int) -> dict[str, _Section]:
    """A line of quoted text has at most `longest` characters."""
    changed = [f"- {code(one_line(mask(path)))}" for path in handoff.changed]
    read = [f"- {code(one_line(mask(path)))}" for path in handoff.read]
    todos = [f"- [ ] {one_line(mask(todo), 160)}" for todo in handoff.todos]
    commands = list(map(_command, handoff.commands))
    requests = [_message(request, longest) for request in handoff.requests]
    state = list(_state(handoff))
    plan, summary, goal = handoff.plan, handoff.summary, handoff.goal
    replies = "\n".join(reply.text for reply in handoff.replies)
    last_reply = Dated(handoff.replies[-1].turn, replies) if replies else None
    return {
        "goal": _excerpt("## Goal: the first request", goal, excerpts.from_both_ends, 0.1, longest),
        "declared": _newest_first("## Rules", _rules(handoff.declared_rules), 1, "rule"),
        "likely": _newest_first(
            "## Sentences of the user's that may be rules",
            _rules(handoff.likely_rules),
            0.1,
            "likely rule",
        ),
        "plan": _excerpt("## Approved plan", plan, excerpts.of_a_plan, 0.16, longest),
        "summary": _excerpt("## Last summary", summary, excerpts.of_a_summary, 0.12, longest),
        "requests": _newest_first(
            "## Current request, after what led to it", requests, 0.17, "prompt"
        ),
        "replies": _excerpt("## Last reply", last_reply, excerpts.from_both_ends, 0.27, longest),
        "state": _Section("## Where the work stands", state, range(len(state)), 0.1, "fact"),
        "todos": _Section("## Open to-dos", todos, range(len(todos)), 0.1, "to-do"),
        "changed": _newest_first("## Files changed", changed, 0.08, "changed file"),
        "commands": _newest_first("## Last commands", commands, 0, "command", _MOST_COMMANDS),
        "read": _newest_first("## Files read", read, 0, "read file", _MOST_FILES_READ),
    }


def _state(handoff: Handoff) -> Iterator[str]:
    if not handoff.is_answered:
        yield "- The last message has no reply yet."
    elif handoff.last_calls:
        call = handoff.last_calls[-1]
        last = code(one_line(mask(f"{call.tool} {call.subject}"), 100))
        yield f"- The work stopped in mid-task, at the call {last}."
    if handoff.branch:
        yield f"- The git branch is {code(one_line(mask(handoff.branch)))}."


def _newest_first(
    heading: str, lines: Sequence[str], share: float, noun: str, most: int | None = None
) -> _Section:
    return _Section(heading, lines, range(len(lines))[::-1][:most], share, noun)


def _excerpt(
    heading: str, dated: Dated | None, rank: excerpts.Ranker, share: float, longest: int
) -> _Section:
    if not dated:
        return _Section(heading, (), (), share)
    lines = excerpts.lines_of(mask(dated.text), longest)
    quoted = [f"> {line}" for line in lines]
    return _Section(f"{heading} (turn {dated.turn:,})", quoted, rank(lines), share)


def _rules(rules: Iterable[str]) -> list[str]:
    return ["- " + printable(mask(rule)).replace("\n", "\n  ") for rule in rules]


def _message(request: Dated, longest: int) -> str:
    """A long message keeps both ends, since the request often follows a paste."""
    text = " ".join(mask(request.text).split())
    if len(text) > 2 * longest:
        text = f"{text[:longest]} […] {text[-longest // 2 :]}"
    return f"> (turn {request.turn:,}) {printable(text)}"


def _command(call: ToolCall) -> str:
    may_hide = _HIDES_A_FAILURE.search(call.command_line.strip() or call.subject)
    outcome = "ran" if may_hide or call.subject.endswith("…") else "passed"
    return f"- {'failed' if call.failed else outcome}: {code(one_line(mask(call.subject), 120))}"


def _note(sections: Iterable[_Section]) -> HandoffNote:
    blocks = ["# Handoff"]
    left_out = {}
    for section in sections:
        if section.kept:
            blocks.append(section.text())
        if section.noun and len(section.kept) < len(section.lines):
            left_out[section.noun] = len(section.lines) - len(section.kept)
    if left_out:
        listed = ", ".join(numbers.plural(number, noun) for noun, number in left_out.items())
        blocks.append(f"Left out: {listed}.")
    return HandoffNote("\n\n".join(blocks) + "\n", left_out)
