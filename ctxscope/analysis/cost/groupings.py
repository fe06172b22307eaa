"""This module groups a bill into rows. Every grouping adds up to the same total."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from ctxscope.analysis.cost.attribution import (
    Overhead,
    Request,
    Role,
    SessionAttribution,
    Subject,
    ThreadRole,
)
from ctxscope.analysis.cost.period import local_day
from ctxscope.analysis.cost.spending import Amount, ThreadSpending
from ctxscope.model.enums import Action
from ctxscope.workspace.paths import is_inside
from ctxscope.workspace.projects import project_names

OTHER = "(other)"
"""This row holds whatever the key does not cover."""
UNTYPED_SUBAGENT = "(type not logged)"


class GroupKey(StrEnum):
    KIND = "kind"
    SESSION = "session"
    PROMPT = "prompt"
    COMMAND = "command"
    FILE = "file"
    TOOL = "tool"
    SERVER = "server"
    SKILL = "skill"
    SUBAGENT = "subagent"
    MODEL = "model"
    PROJECT = "project"
    DAY = "day"


@dataclass(slots=True)
class CostRow(Amount):
    """`count` is the calls of a command, file, tool, server, skill or subagent.

    It is the parts of a kind, and the requests of anything else.
    """

    key: str = OTHER
    session: SessionAttribution | None = None
    """A session's row and a prompt's have this."""
    first_request: Request | None = None
    """A prompt's row has this."""
    edit_cost: float = 0
    """This much of a file's cost was for changing it."""
    unasked_cost: float = 0
    """No call caused this much of a file's cost, as when it holds instructions."""
    compound_calls: int = 0
    """This many of a command's calls ran other commands too."""


class Groupings:
    def __init__(self, threads: Sequence[ThreadSpending]) -> None:
        self._threads = threads
        self._rows: dict[GroupKey, list[CostRow]] = {}

    def rows(self, by: GroupKey) -> list[CostRow]:
        """The dearest comes first."""
        if by not in self._rows:
            rows: dict[str, CostRow] = defaultdict(CostRow)
            add = self._add_requests if by in OF_WHOLE_REQUESTS else self._add_subjects
            for each in self._threads:
                add(rows, each, by)
            for key, row in rows.items():
                row.key = key
            self._rows[by] = sorted(rows.values(), key=lambda r: (-r.cost, -r.tokens, r.key))
        return self._rows[by]

    @cached_property
    def project_names(self) -> dict[str, str]:
        """Map each session's directory to the name of its project."""
        return project_names({each.session.cwd for each in self._threads})

    def _add_requests(self, rows: dict[str, CostRow], each: ThreadSpending, by: GroupKey) -> None:
        for key, request, first_request in self._keyed_requests(each, by):
            row = rows[key or OTHER]
            row.add(request.cost, request.tokens, 1)
            if key and by in (GroupKey.SESSION, GroupKey.PROMPT):
                row.session, row.first_request = each.session, first_request

    def _keyed_requests(
        self, each: ThreadSpending, by: GroupKey
    ) -> Iterator[tuple[str, Request, Request | None]]:
        session = each.session
        if by is GroupKey.PROMPT:
            prompt_of = prompt_finder(each)
            pairs = ((prompt_of(request), request) for request in each.requests)
            return ((f"{session.id}@{p.turn}" if p else "", r, p) for p, r in pairs)
        if by is GroupKey.MODEL:
            return ((request.model, request, None) for request in each.requests)
        if by is GroupKey.DAY:
            return ((str(local_day(r.time or 0) or ""), r, None) for r in each.requests)
        key = session.id if by is GroupKey.SESSION else self.project_names[session.cwd]
        return ((key, request, None) for request in each.requests)

    def _add_subjects(self, rows: dict[str, CostRow], each: ThreadSpending, by: GroupKey) -> None:
        if whole := _row_of_a_whole_thread(each, by):
            is_a_request = by is GroupKey.KIND
            tokens = sum(request.tokens for request in each.requests)
            rows[whole].add(each.cost, tokens, len(each.requests) if is_a_request else 0)
            return
        for subject, amount in each.by_subject:
            key = self._name(subject, each, by)
            calls = amount.count if key and is_written_call(subject) else 0
            row = rows[key or OTHER]
            row.add(amount.cost, amount.tokens, amount.count if by is GroupKey.KIND else calls)
            if by is GroupKey.FILE and key and subject.action == Action.EDIT:
                row.edit_cost += amount.cost
            elif by is GroupKey.FILE and not subject.tool:
                row.unasked_cost += amount.cost
            elif by is GroupKey.COMMAND and subject.is_compound:
                row.compound_calls += calls

    def _name(self, subject: Subject, each: ThreadSpending, by: GroupKey) -> str:
        if by is not GroupKey.FILE:
            return _NAMES[by](subject)
        if subject.path and self._has_several_projects and is_inside(subject.path):
            project = self.project_names[each.session.cwd]
            return f"{project}/{subject.path}" if project else subject.path
        return subject.path

    @cached_property
    def _has_several_projects(self) -> bool:
        return len(set(self.project_names.values())) > 1


OF_WHOLE_REQUESTS = (
    GroupKey.SESSION,
    GroupKey.PROMPT,
    GroupKey.MODEL,
    GroupKey.PROJECT,
    GroupKey.DAY,
)
_NAMES: dict[GroupKey, Callable[[Subject], str]] = {
    GroupKey.KIND: lambda subject: subject.kind,
    GroupKey.COMMAND: lambda subject: subject.command,
    GroupKey.TOOL: lambda subject: subject.tool,
    GroupKey.SERVER: lambda subject: subject.server,
    GroupKey.SKILL: lambda subject: subject.skill,
    GroupKey.SUBAGENT: lambda subject: subject.subagent,
}


def is_written_call(subject: Subject) -> bool:
    """Each call is written once, however often it is carried."""
    return subject.kind == Overhead.OUTPUT and subject.role == Role.CALL


def _row_of_a_whole_thread(each: ThreadSpending, by: GroupKey) -> str | None:
    """Other groupings look inside a subagent, since its commands and files cost the same."""
    if each.thread.role == ThreadRole.SUMMARY:
        return Overhead.SIDE_REQUESTS.value if by is GroupKey.KIND else OTHER
    if each.is_main:
        return None
    if by is GroupKey.SUBAGENT:
        return each.thread.type or UNTYPED_SUBAGENT
    return Overhead.SUBAGENTS.value if by is GroupKey.KIND else None


def prompt_finder(each: ThreadSpending) -> Callable[[Request], Request | None]:
    """Return a function that finds the first request of the prompt that a request worked on."""
    own = each.session.threads[0].requests
    prompts = {request.turn: request for request in own if request.prompt == request.turn}
    if each.thread is each.session.threads[0]:
        return lambda request: prompts.get(request.prompt)
    # A subagent belongs to the turn that started it, even if it outlasts the next prompt.
    started = each.thread.requests[0].time
    at = bisect_right(own, started, key=lambda request: request.time or 0) if started else 0
    prompt = prompts.get(own[at - 1].prompt) if at else None
    return lambda _: prompt
