"""This module labels a request's text without knowing the program that wrote it."""

from collections.abc import Iterable, Iterator, Sequence

from ctxscope.agents.request.parents import digest
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Message, Segment, ToolCall
from ctxscope.model.text import one_line
from ctxscope.wire import anthropic, gemini, responses
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.wire.segments import LABEL_LENGTH

_SYSTEM_ROLES = ("system", "developer")


class _Blocks:
    """This implements `anthropic.Labels`. `by_role` labels the texts, as in any format."""

    def __init__(self) -> None:
        self._calls: dict[str, ToolCall] = {}

    def text(self, text: str, role: str) -> Sequence[Segment]:
        return [responses.prompt(text, "")]

    def call(self, block: Json) -> ToolCall:
        if block.get("type") == "tool_result":
            id_ = one_line(as_text(block.get("tool_use_id"))) or "unknown"
            return self._calls.get(id_) or ToolCall(id=id_, tool="", subject=f"Result of {id_}")
        tool = one_line(as_text(block.get("name")))
        id_ = one_line(as_text(block.get("id"))) or "unknown"
        self._calls[id_] = _tool_call(id_, tool, block.get("input"))
        return self._calls[id_]

    def result(self, text: str, own: Segment) -> Sequence[Segment]:
        return [own._replace(text=text)]


class _Parts(gemini.Labels):
    """Gemini's calls need no id: a response answers the oldest open call of its name."""

    def __init__(self) -> None:
        self._open: list[ToolCall] = []

    def call(self, function: Json, key: str) -> ToolCall:
        tool, given = (one_line(as_text(function.get(name))) for name in ("name", "id"))
        made = _tool_call(given or digest([key, function]), tool, function.get("args"))
        if "response" not in function:
            self._open.append(made)
            return made
        for at, call in enumerate(self._open):
            if call.id == given or (call.tool == tool and not given):
                return self._open.pop(at)
        return made


def _tool_call(id_: str, tool: str, arguments: object) -> ToolCall:
    subject = next(filter(None, map(as_text, as_object(arguments).values())), "")
    return ToolCall(id=id_, tool=tool, server=anthropic.server_of(tool), subject=one_line(subject))


def part_messages(contents: Sequence[Json]) -> Sequence[Message]:
    return gemini.messages(contents, _Parts())


def block_messages(items: Iterable[Json]) -> Iterator[Message]:
    blocks = _Blocks()
    for item in items:
        role = one_line(as_text(item.get("role")))
        yield Message(role=role, segments=anthropic.split(item, "", blocks))


def by_role(message: Message) -> Message:
    """Name each segment by its content, so that it keeps its id when the history is trimmed."""
    return message._replace(segments=tuple(_named(s, message.role) for s in message.segments))


def _named(segment: Segment, role: str) -> Segment:
    if segment.call:
        return segment
    mark = digest([segment.text, segment.extent])
    if segment.kind is not Kind.PROMPT:
        is_system = segment.kind is Kind.SYSTEM
        return segment if is_system else segment._replace(id=f"{role}:{mark}")
    if role in _SYSTEM_ROLES:
        return responses.system_prompt(segment.text)
    if role == "user":
        return responses.prompt(segment.text, f"prompt:{mark}")
    label = one_line(f"{role}: {segment.text}", LABEL_LENGTH)
    return segment._replace(id=f"{role}:{mark}", kind=Kind.HISTORY, label=label, typed=False)
