"""This module gathers what a new session needs in order to resume a session's work."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctxscope.analysis.prompts.carry import distinct_declared_rules
from ctxscope.analysis.prompts.typed import TypedPrompt, typed_prompts
from ctxscope.model.enums import Action, Kind, Origin
from ctxscope.model.segment import BlockType, Segment, Todo, ToolCall
from ctxscope.model.session import Session

_SHORTEST_REQUEST = 40
"""A message with fewer characters, such as "yes, do that", leans on the one before it."""
_MOST_REQUESTS = 6
_SHORTEST_REPORT = 120
_MOST_REPLIES = 4


class Dated(NamedTuple):
    turn: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Handoff:
    """Each list runs from oldest to newest."""

    goal: Dated | None
    """This is the session's first request, unless `requests` holds it."""
    requests: tuple[Dated, ...]
    """These are the last messages, back to the second that can stand by itself."""
    declared_rules: tuple[str, ...]
    likely_rules: tuple[str, ...]
    plan: Dated | None
    replies: tuple[Dated, ...]
    """These are the model's last words, back to some that are more than a remark."""
    last_calls: tuple[ToolCall, ...]
    """The log ends on these calls, so the work was cut off."""
    is_answered: bool
    """The model has replied to the last message."""
    summary: Dated | None
    todos: tuple[str, ...]
    branch: str | None
    changed: tuple[str, ...]
    read: tuple[str, ...]
    commands: tuple[ToolCall, ...]


def gather(session: Session, turn: int) -> Handoff:
    asked: list[tuple[int, Segment]] = []
    replies: list[Dated] = []
    calls: dict[str, ToolCall] = {}
    plan = summary = None
    for entered, segment in session.segments(turn):
        is_a_task = segment.kind is Kind.PROMPT and segment.origin is Origin.MODEL
        if segment.typed or segment.command or (is_a_task and not segment.plan):
            asked.append((entered, segment))
        if segment.plan:
            plan = Dated(entered, segment.plan)
        if segment.kind is Kind.SUMMARY and segment.text:
            summary = Dated(entered, segment.text)
        elif _is_reply(segment):
            replies.append(Dated(entered - 1, segment.text.strip()))
        elif segment.call and segment.call.id and segment.block_type is not BlockType.CALL:
            calls[segment.call.id] = segment.call
    prompts = typed_prompts(session, asked)
    requests = _requests(prompts, asked)
    latest = _last_until(requests, _SHORTEST_REQUEST, 2, _MOST_REQUESTS)
    earlier = requests[: len(requests) - len(latest)]
    done = [call for call in calls.values() if not call.failed]
    changed = _latest(call.path for call in done if call.action is Action.EDIT)
    read = _latest(call.path for call in done if call.action is Action.READ)
    commands = {call.subject: call for call in calls.values() if call.action is Action.RUN}
    run = _latest(call.subject for call in calls.values() if call.action is Action.RUN)
    return Handoff(
        goal=next((request for request in earlier if len(request.text) >= _SHORTEST_REQUEST), None),
        requests=latest,
        declared_rules=tuple(distinct_declared_rules(prompts)),
        likely_rules=_latest(rule.text for prompt in prompts for rule in prompt.likely_rules),
        plan=plan,
        replies=_last_until(_last_answer(replies, requests), _SHORTEST_REPORT, 1, _MOST_REPLIES),
        last_calls=session.activity(turn).calls,
        is_answered=not requests or requests[-1].turn <= session.number(turn),
        summary=summary,
        todos=_open_todos(done),
        branch=session.git_branch,
        changed=changed,
        read=tuple(path for path in read if path not in changed),
        commands=tuple(commands[subject] for subject in run),
    )


def _is_reply(segment: Segment) -> bool:
    is_text = segment.block_type is BlockType.TEXT and bool(segment.text.strip())
    return is_text and segment.kind is Kind.HISTORY and segment.origin is Origin.MODEL


def _requests(prompts: Sequence[TypedPrompt], asked: Sequence[tuple[int, Segment]]) -> list[Dated]:
    """A subagent's request is the task that its parent wrote."""
    if prompts:
        return [Dated(prompt.turn, prompt.as_typed) for prompt in prompts]
    return [Dated(turn, segment.text) for turn, segment in asked if segment.text]


def _last_answer(replies: Sequence[Dated], requests: Sequence[Dated]) -> list[Dated]:
    """Return the replies since the last request that got any."""
    last = replies[-1].turn if replies else 0
    asked = max((request.turn for request in requests if request.turn <= last), default=0)
    return [reply for reply in replies if reply.turn >= asked]


def _last_until(texts: Sequence[Dated], length: int, wanted: int, most: int) -> tuple[Dated, ...]:
    """Return the last texts, back until `wanted` of them have at least `length` characters."""
    last: list[Dated] = []
    for dated in reversed(texts[-most:]):
        last.insert(0, dated)
        if sum(len(kept.text) >= length for kept in last) == wanted:
            break
    return tuple(last)


def _latest(values: Iterable[str | None]) -> tuple[str, ...]:
    """Return each value once, at the place where it last came."""
    return tuple(reversed(dict.fromkeys(filter(None, reversed(list(values))))))


def _open_todos(calls: Iterable[ToolCall]) -> tuple[str, ...]:
    todos: dict[str, Todo] = {}
    for call in calls:
        if call.action is Action.PLAN:
            todos.clear()
        for todo in call.todos:
            key = todo.key or str(len(todos) + 1)
            todos[key] = todo._replace(text=todo.text or todos.get(key, todo).text)
    return tuple(todo.text for todo in todos.values() if todo.is_open and todo.text)
