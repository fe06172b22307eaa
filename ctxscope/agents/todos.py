"""To-do lists, which every agent's planning tool writes in nearly the same way."""

from ctxscope.model.segment import Todo
from ctxscope.model.text import one_line
from ctxscope.wire.values import as_objects, as_text

_CLOSED = ("completed", "cancelled", "deleted")


def listed(items: object, text_key: str) -> tuple[Todo, ...]:
    return tuple(
        Todo(one_line(as_text(item.get(text_key))), item.get("status") not in _CLOSED)
        for item in as_objects(items)
    )
