"""`large-output` reports long tool results and long reads that stayed in the context."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from ctxscope.analysis.advice.bill_finding import finding_at, times
from ctxscope.analysis.advice.carry_cost import requests_covered
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.cost.attribution import CarriedPart, Role, Subject
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.spending import ThreadSpending
from ctxscope.analysis.lifetimes import PartLifetime
from ctxscope.model.enums import Action, Kind

_LARGE_RESULT = 5_000
_LARGE_READ = 10_000
_HUGE_READ = 20_000
_LONG_LIFETIME = 8
_READ_A_RANGE = (
    "Have the agent search for the name that it needs and read only those lines, or split the file."
)
_SEARCH_NARROWLY = (
    "Tell the agent to list the matching files first, and to keep generated files and long lines "
    "out of a search."
)
_FIXES_BY_PROGRAM = {
    **dict.fromkeys(("rg", "grep", "git grep", "find", "fd", "ls", "tree"), _SEARCH_NARROWLY),
    **dict.fromkeys(("cat", "sed", "nl", "head", "tail"), _READ_A_RANGE),
    **dict.fromkeys(
        ("git diff", "git show", "git log", "gh pr diff"),
        "Tell the agent to start with the list of changed files, and then ask for one at a time.",
    ),
    **dict.fromkeys(
        ("gh api", "gh pr view", "gh issue view", "curl"),
        "Tell the agent to select the fields that it needs, with --jq or jq.",
    ),
}


class _Result(NamedTuple):
    spending: ThreadSpending
    subject: Subject
    part: CarriedPart


def large_output(
    bill: ItemisedBill, lifetimes: Mapping[CarriedPart, PartLifetime], blamed: Set[PartLifetime]
) -> Iterator[Finding]:
    """Only a session that is open has `lifetimes`. Another rule has reported those in `blamed`."""
    groups: dict[tuple[str, str], list[_Result]] = {}
    for each in bill.threads:
        for subject, part in each.parts():
            if (
                _is_large(subject, part)
                and each.is_covered[part.first]
                and lifetimes.get(part) not in blamed
            ):
                key = (subject.path, "") if subject.kind == Kind.FILES else ("", _source(subject))
                groups.setdefault(key, []).append(_Result(each, subject, part))
    for (path, source), group in groups.items():
        yield _finding(path, source, group, lifetimes)


def _finding(
    path: str,
    source: str,
    group: Sequence[_Result],
    lifetimes: Mapping[CarriedPart, PartLifetime],
) -> Finding:
    each, subject, largest = max(group, key=lambda result: result.part.tokens)
    request = each.thread.requests[largest.first]
    size = f"{largest.tokens:,} tokens on turn {request.turn}"
    if path:
        message = f"{path} was read {times(len(group))} at length, with {size}"
    elif group[1:]:
        message = f"{source} returned {len(group):,} long results. The longest had {size}"
    else:
        message = f"{source} returned {size}"
    spans: dict[ThreadSpending, list[tuple[int, int]]] = {}
    for thread, _, part in group:
        spans.setdefault(thread, []).append((part.first, part.end))
    cost = sum(thread.cost_of(part) for thread, _, part in group)
    finding = finding_at(
        each,
        request,
        "large-output",
        message,
        _READ_A_RANGE if path else _fix(subject, each),
        tokens=sum(part.tokens * (part.end - part.first) for *_, part in group),
        turns=sum(map(requests_covered, spans.values())),
        cost=cost,
    )
    lifetime = lifetimes.get(largest)
    call = lifetime.call if lifetime and not path else None
    return replace(
        finding,
        path=path or None,
        part=lifetime.part if lifetime else None,
        evidence=call.subject or None if call else None,
    )


def _source(subject: Subject) -> str:
    if subject.command:
        return f"`{subject.command}`"
    if subject.subagent:
        return f"The {subject.subagent} subagent"
    return f"The tool {subject.tool}" if subject.tool else "A tool that the log does not name"


def _fix(subject: Subject, each: ThreadSpending) -> str:
    if subject.subagent:
        return "Ask the subagent for a short answer, and have it write the details to a file."
    if subject.server:
        return "Have the agent ask the server for less, with a filter, a limit or fewer fields."
    if subject.command or subject.action in (Action.RUN, Action.WAIT):
        return _FIXES_BY_PROGRAM.get(subject.command) or (
            "Give the agent a quiet form of the command, or have it filter with grep or tail. "
            f"To limit every command, {each.profile.to_cap_output}."
        )
    return "Have the agent narrow the call with a filter or a limit, or leave it to a subagent."


def _is_large(subject: Subject, part: CarriedPart) -> bool:
    """A file read for a short errand is fair, and nobody chooses what an edit prints."""
    if part.tokens < _LARGE_RESULT or subject.role != Role.RESULT or subject.skill:
        return False
    if subject.kind == Kind.FILES:
        return part.tokens >= (
            _LARGE_READ if part.end - part.first >= _LONG_LIFETIME else _HUGE_READ
        )
    return subject.kind == Kind.TOOL_OUTPUT and subject.action != Action.EDIT
