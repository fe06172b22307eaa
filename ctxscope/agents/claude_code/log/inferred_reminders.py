"""Older clients send some reminders without logging any record of them. This module infers those.

It repeats the client's own rules on the conversation, and never looks at the usage.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ctxscope.agents.claude_code import facts
from ctxscope.agents.claude_code.facts import TodoSchedule
from ctxscope.agents.claude_code.log import attachment_text
from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text

INFERRED_KEY = "isInferred"

_TODO_TYPES = ("todo_reminder", "task_reminder")
_TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_THINKING = ("thinking", "redacted_thinking")
_TASK_CREATED = re.compile(r"Task #(\w{1,20}) created successfully: (.*)")


class TodoState(NamedTuple):
    """The client keeps this about its to-do list. It counts reply records, and not replies."""

    since_use: int = 0
    since_reminder: int = 0
    items: Mapping[str, Json] = {}
    has_todo_write: bool = False
    """The model has used the older tool, which the client offers only in place of the newer."""


def may_infer(version: str) -> bool:
    return not facts.LOGS_EVERY_REMINDER.holds(version) and _schedule(version) is not None


def with_inferred(
    records: list[Json], state: TodoState, version: str, style: str | None
) -> tuple[list[Json], TodoState]:
    """Add the reminders that precede one request. `records` holds what it adds to its parent."""
    for record in records:
        state = _after(record, state, version)
    schedule = _schedule(version)
    if not records or not schedule or _is_from_a_teammate(records[-1]):
        return records, state
    last = records[-1]
    logged = set(map(attachment_text.type_of, records))
    due: list[Json] = []
    if state.since_use >= schedule.since_use and state.since_reminder >= schedule.since_reminder:
        due.append(_todo_reminder(state, last, version))
        state = state._replace(since_reminder=0)
    if style and "output_style" not in logged:
        due.append({"type": "output_style", "style": style})
    inferred = (_inferred_record(attachment, last.get("uuid"), version) for attachment in due)
    return [*records, *inferred], state


def with_queued(records: list[Json], enqueued: list[Json], version: str) -> list[Json]:
    """Add what the user typed while the model was working, which only the queue's records hold."""
    if not records or "queued_command" in map(attachment_text.type_of, records):
        return records
    queued = []
    for number, record in enumerate(enqueued):
        if prompt := record.get("content"):
            is_notice = as_text(prompt).startswith("<task-notification>")
            mode = "task-notification" if is_notice else "prompt"
            attachment = {"type": "queued_command", "prompt": prompt, "commandMode": mode}
            uuid = f"{records[-1].get('uuid')}+{number}"
            queued.append(_inferred_record(attachment, uuid, version))
    return [*records, *queued]


def _inferred_record(attachment: Json, uuid: object, version: str) -> Json:
    shared = {"type": "attachment", "uuid": uuid, "version": version, INFERRED_KEY: True}
    return {**shared, "attachment": attachment}


def _is_from_a_teammate(record: Json) -> bool:
    """The client passes such a message straight to the model, with no reminders."""
    texts = (as_text(block.get("text")) for block in content_of(record))
    return any(text.startswith("<teammate-message ") for text in texts)


def _schedule(version: str) -> TodoSchedule | None:
    return next(
        (schedule for since, schedule in facts.TODO_SCHEDULES if since.holds(version)), None
    )


def _todo_reminder(state: TodoState, last: Json, version: str) -> Json:
    is_interactive = not as_text(last.get("entrypoint")).startswith("sdk")
    has_tasks = facts.HAS_TASK_TOOLS.holds(version) and is_interactive and not state.has_todo_write
    is_finished = all(item.get("status") == "completed" for item in state.items.values())
    items = [] if is_finished else list(state.items.values())
    return {"type": "task_reminder" if has_tasks else "todo_reminder", "content": items}


def _after(record: Json, state: TodoState, version: str) -> TodoState:
    if attachment_text.type_of(record) in _TODO_TYPES:
        return state._replace(since_reminder=0)
    content = content_of(record)
    if record.get("type") != "assistant":
        created = dict(_created_tasks(content))
        if created and all(item.get("status") == "completed" for item in state.items.values()):
            state = state._replace(items={})
        return state._replace(items={**state.items, **created}) if created else state
    if all(block.get("type") in _THINKING for block in content):
        return state
    state = state._replace(since_use=state.since_use + 1, since_reminder=state.since_reminder + 1)
    schedule = _schedule(version)
    for call in (block for block in content if block.get("name") in _TODO_TOOLS):
        since_use = int(bool(schedule and schedule.counts_the_use))
        state = _after_call(call, state)._replace(since_use=since_use)
    return state


def _after_call(call: Json, state: TodoState) -> TodoState:
    arguments = as_object(call.get("input"))
    if call.get("name") == "TodoWrite":
        todos = {str(at): todo for at, todo in enumerate(as_objects(arguments.get("todos")))}
        return state._replace(items=todos, has_todo_write=True)
    id_ = as_text(arguments.get("taskId"))
    if id_ not in state.items:
        return state
    changes = {key: arguments[key] for key in ("status", "subject") if key in arguments}
    tasks = {**state.items, id_: state.items[id_] | changes}
    return state._replace(items={k: t for k, t in tasks.items() if t.get("status") != "deleted"})


def _created_tasks(content: list[Json]) -> Iterator[tuple[str, Json]]:
    for block in content:
        if created := _TASK_CREATED.match(as_text(block.get("content"))):
            yield created[1], {"id": created[1], "status": "pending", "subject": created[2]}
