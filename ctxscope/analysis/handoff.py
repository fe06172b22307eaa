"""This module gathers what a new session needs in order to resume a session's work."""

from collections.abc import Iterable
from dataclasses import dataclass

from ctxscope.analysis.directives.typed_by_user import TypedDirective, typed_directives
from ctxscope.model.enums import Action
from ctxscope.model.segment import BlockType, Segment, Todo, ToolCall
from ctxscope.model.session import Session

_TOO_SHORT_TO_RESUME_FROM = 25
_PROMPTS_OF_A_REQUEST = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Handoff:
    """Each list runs from oldest to newest."""

    directives: tuple[TypedDirective, ...]
    request: tuple[str, ...]
    """This holds the last prompt and, if that only says to go on, the prompts before it."""
    changed: tuple[str, ...]
    read: tuple[str, ...]
    commands: tuple[ToolCall, ...]
    todos: tuple[str, ...]


def gather(session: Session, turn: int) -> Handoff:
    typed: list[tuple[int, Segment]] = []
    calls: dict[str, ToolCall] = {}
    for entered, segment in session.segments(turn):
        if segment.typed:
            typed.append((entered, segment))
        elif segment.call and segment.call.id and segment.block_type is not BlockType.CALL:
            calls[segment.call.id] = segment.call
    done = [call for call in calls.values() if not call.failed]
    changed = _latest(call.path for call in done if call.action is Action.EDIT)
    read = _latest(call.path for call in done if call.action is Action.READ)
    commands = {call.subject: call for call in calls.values() if call.action is Action.RUN}
    run = _latest(call.subject for call in calls.values() if call.action is Action.RUN)
    return Handoff(
        directives=tuple(typed_directives(typed)),
        request=_request([segment.text.strip() for _, segment in typed if not segment.is_command]),
        changed=changed,
        read=tuple(path for path in read if path not in changed),
        commands=tuple(commands[subject] for subject in run),
        todos=_open_todos(done),
    )


def _latest(values: Iterable[str | None]) -> tuple[str, ...]:
    """Return each value once, at the place where it last came."""
    return tuple(reversed(dict.fromkeys(filter(None, reversed(list(values))))))


def _request(prompts: list[str]) -> tuple[str, ...]:
    request: list[str] = []
    for prompt in reversed(prompts):
        request.insert(0, prompt)
        if len(prompt) >= _TOO_SHORT_TO_RESUME_FROM or len(request) == _PROMPTS_OF_A_REQUEST:
            break
    return tuple(request)


def _open_todos(calls: Iterable[ToolCall]) -> tuple[str, ...]:
    todos: dict[str, Todo] = {}
    for call in calls:
        if call.action is Action.PLAN:
            todos.clear()
        for todo in call.todos:
            key = todo.key or str(len(todos) + 1)
            todos[key] = todo._replace(text=todo.text or todos.get(key, todo).text)
    return tuple(todo.text for todo in todos.values() if todo.is_open and todo.text)
